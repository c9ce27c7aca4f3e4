package protocol

// Browser describes a connected profile.
type Browser struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Browser string `json:"browser"`
	Build   string `json:"build"`
}
