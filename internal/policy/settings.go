package policy

// Settings are a policy's merged settings, with the defaults filled in.
type Settings struct {
	LogDir, LogLevel string
	LogArgs          bool // log_args is full
	LogHashes        bool // log_redacted is hash
	// These say of which calls the log holds a summary.
	LogAllowedCalls, LogRefusedCalls bool
	LogChain                         bool
	LogRetentionDays                 int // 0 keeps everything
	// Monitor says that the user's and the project's rules are in monitor mode.
	Monitor bool
	// ManagedMonitor says that the managed file's rules are in monitor mode.
	ManagedMonitor  bool
	Pinning         Pinning
	MaxMessageBytes int
	FollowScripts   bool
	Undo            Undo
}

// Undo holds the settings for saving what a call would destroy.
type Undo struct {
	Enabled bool
	Limits  UndoLimits
}

// UndoLimits bound what one call may lose, the size of the store and the age of what is in it.
type UndoLimits struct {
	MaxBytes, MaxTotalBytes int64
	KeepDays                int
}

// Pinning says what happens when a server changes its tools.
type Pinning uint8

// The values of tool_pinning.
const (
	PinOff Pinning = iota
	PinWarn
	PinBlock
)
