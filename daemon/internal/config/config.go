// Package config knows where Pillion's files are and what config.toml says.
package config

import "time"

// Config is config.toml with its defaults filled in. Treat a value as read-only: a reload makes a new one.
type Config struct {
	Version    int      `toml:"version"`
	Port       int      `toml:"port"`
	Profile    string   `toml:"profile"`
	IdleDetach Duration `toml:"idle_detach"`
	LogLevel   string   `toml:"log_level"`
	Policy     Policy   `toml:"policy"`
	Tasks      Tasks    `toml:"tasks"`
	RateLimit  Rate     `toml:"rate_limit"`
	Cache      Cache    `toml:"cache"`
	Visual     Visual   `toml:"visual"`
	Plugins    Plugins  `toml:"plugins"`
}

// The values of policy.approvals.
const (
	ApprovalsOff    = "off"
	ApprovalsRisky  = "risky"
	ApprovalsSites  = "sites"
	ApprovalsWrites = "writes"
)

// Policy is the [policy] table. After loading, hosts are lower-case ASCII and folders are absolute.
type Policy struct {
	Approvals string   `toml:"approvals"`
	Wait      Duration `toml:"wait"`
	Allow     []string `toml:"allow"`
	Deny      []string `toml:"deny"`
	// ReadOnly lists the hosts to which agents' tabs send no writes.
	ReadOnly   []string `toml:"read_only"`
	UploadDirs []string `toml:"upload_dirs"`
	// LeakCheck asks before something that was read on one site goes to another.
	LeakCheck bool `toml:"leak_check"`
	// CLIApprovals is switched off for agents that have a shell.
	CLIApprovals bool        `toml:"cli_approvals"`
	Checkpoints  []Condition `toml:"checkpoint"`
}

// Tasks is the [tasks] table.
type Tasks struct {
	Model    string `toml:"model"`
	BaseURL  string `toml:"base_url"`
	MaxTurns int    `toml:"max_turns"`
	// Record keeps a trajectory of every MCP client's work.
	Record bool `toml:"record"`
	// RecordMB bounds those trajectories. Zero means no limit.
	RecordMB int `toml:"record_mb"`
}

// Rate is the [rate_limit] table. Zero calls means no limit.
type Rate struct {
	Calls int      `toml:"calls"`
	Per   Duration `toml:"per"`
}

// Cache is the [cache] table, for reads of a page that has not changed. A zero TTL switches it off.
type Cache struct {
	TTL  Duration `toml:"ttl"`
	Size int      `toml:"size"`
}

// Visual is the [visual] table.
type Visual struct {
	Threshold float64 `toml:"threshold"`
}

// Plugins is the [plugins] table, with its [plugins.NAME] tables in Each.
type Plugins struct {
	// Directory is absolute after loading.
	Directory string            `toml:"directory"`
	AutoLoad  bool              `toml:"auto_load"`
	Each      map[string]Plugin `toml:",remain"`
}

// Plugin is one [plugins.NAME] table.
type Plugin struct {
	Enabled  *bool          `toml:"enabled"`
	Priority *int           `toml:"priority"`
	Options  map[string]any `toml:"options"`
}

// Duration is written like "45s" or "2m".
type Duration struct{ time.Duration }

// Default returns the settings of an empty config.toml.
func Default() *Config {
	return &Config{
		Version:    1,
		Port:       7417,
		IdleDetach: Duration{2 * time.Minute},
		LogLevel:   "info",
		Policy: Policy{
			Approvals:    ApprovalsRisky,
			Wait:         Duration{45 * time.Second},
			UploadDirs:   []string{"~/Downloads"},
			LeakCheck:    true,
			CLIApprovals: true,
		},
		Tasks:     Tasks{MaxTurns: 20, RecordMB: 1000},
		RateLimit: Rate{Per: Duration{time.Minute}},
		Cache:     Cache{TTL: Duration{30 * time.Second}, Size: 32},
		Visual:    Visual{Threshold: 0.8},
		Plugins:   Plugins{AutoLoad: true},
	}
}
