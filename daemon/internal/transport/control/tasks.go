package control

// TrajectorySaved takes the folder of a record that a command has finished, for the plugins that store them.
const TrajectorySaved Route[string, None] = "/trajectory/saved"
