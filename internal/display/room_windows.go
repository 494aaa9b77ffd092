package display

import (
	"os"
	"time"
)

// hasRoom cannot be answered for an anonymous pipe on Windows, so there a write waits.
func hasRoom(*os.File, time.Duration) bool { return true }
