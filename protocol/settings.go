package protocol

import "time"

// SettingsCommand is something that the user did on the settings page. At most one field is set. With none, it only
// asks for the Settings.
type SettingsCommand struct {
	// Edits are made together, or not at all.
	Edits []SettingEdit `json:"edits,omitempty"`
	// Revoke is a grant's id, or "*" for all.
	Revoke        string         `json:"revoke,omitempty"`
	StoreSecret   *NewSecret     `json:"storeSecret,omitempty"`
	DeleteSecret  *SecretName    `json:"deleteSecret,omitempty"`
	RemoveRoutine string         `json:"removeRoutine,omitempty"`
	EnablePlugin  *PluginConsent `json:"enablePlugin,omitempty"`
	DisablePlugin string         `json:"disablePlugin,omitempty"`
	RemovePlugin  string         `json:"removePlugin,omitempty"`
	Search        *HistorySearch `json:"search,omitempty"`
}

// SettingEdit changes one key of config.toml, such as policy.approvals. For a list, it adds or removes the site in Value.
type SettingEdit struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Remove bool   `json:"remove,omitempty"`
}

// SecretName names a secret or a model's key.
type SecretName struct {
	Name       string `json:"name"`
	IsModelKey bool   `json:"isModelKey,omitempty"`
}

// NewSecret is the only message that holds a secret's value. It goes from the page to the daemon.
type NewSecret struct {
	SecretName
	Site  string `json:"site,omitempty"`
	Value string `json:"value"`
}

// PluginConsent switches a plugin on. Asks is what the user was shown and agreed to.
type PluginConsent struct {
	Name string   `json:"name"`
	Asks []string `json:"asks,omitempty"`
}

// HistorySearch asks for the newest entries that have each of the words.
type HistorySearch struct {
	Words       string `json:"words"`
	OnlyChanges bool   `json:"onlyChanges"`
	Limit       int    `json:"limit"`
}

// MaxHistoryRows bounds a HistorySearch's limit.
const MaxHistoryRows = 1000

// SettingsReply has the Found of a search, and otherwise the Settings.
type SettingsReply struct {
	// Done says what was changed.
	Done     string        `json:"done,omitempty"`
	Settings *Settings     `json:"settings,omitempty"`
	Found    *HistoryFound `json:"found,omitempty"`
}

// Settings is what the settings page shows. It holds no secret's value.
type Settings struct {
	File string `json:"file"`
	// Locked says why this browser may not change the settings.
	Locked string `json:"locked,omitempty"`
	// Problems says what could not be read.
	Problems []string `json:"problems,omitempty"`
	// Values and Sites hold the settings in force, by their keys, as a SettingEdit writes them.
	Values map[string]string   `json:"values"`
	Sites  map[string][]string `json:"sites"`
	// ModelInUse is the model that a task would get. NoModel says why there is none.
	ModelInUse string `json:"modelInUse,omitempty"`
	NoModel    string `json:"noModel,omitempty"`
	// Overrides names the daemon's environment variables that beat the model's settings or keys.
	Overrides []string          `json:"overrides,omitempty"`
	Grants    []Grant           `json:"grants,omitempty"`
	Secrets   []SettingsSecret  `json:"secrets,omitempty"`
	Routines  []SettingsRoutine `json:"routines,omitempty"`
	Plugins   []SettingsPlugin  `json:"plugins,omitempty"`
}

// SettingsSecret describes a secret.
type SettingsSecret struct {
	SecretName
	Use string `json:"use"`
}

// SettingsRoutine describes a routine.
type SettingsRoutine struct {
	Name        string   `json:"name"`
	Signature   string   `json:"signature"`
	Description string   `json:"description,omitempty"`
	Sites       []string `json:"sites,omitempty"`
	Problem     string   `json:"problem,omitempty"`
	Path        string   `json:"path"`
	Code        string   `json:"code"`
}

// SettingsPlugin describes a plugin.
type SettingsPlugin struct {
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Description string   `json:"description,omitempty"`
	State       string   `json:"state"`
	Problem     string   `json:"problem,omitempty"`
	Permissions []string `json:"permissions,omitempty"`
	Sites       []string `json:"sites,omitempty"`
	// Asks explains each permission that it wants and has not been granted.
	Asks []string `json:"asks,omitempty"`
}

// HistoryFound has the newest entry first.
type HistoryFound struct {
	Rows    []HistoryRow `json:"rows,omitempty"`
	HasMore bool         `json:"hasMore,omitempty"`
}

// HistoryRow is one entry of the history.
type HistoryRow struct {
	Time   time.Time     `json:"time"`
	Client string        `json:"client"`
	Action string        `json:"action"`
	URL    string        `json:"url,omitempty"`
	Result string        `json:"result"`
	Sent   []SentRequest `json:"sent,omitempty"`
}
