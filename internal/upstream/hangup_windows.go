package upstream

import "os"

// HungUp reports false: Windows tells of a closed pipe only once all of it has been read.
func HungUp(*os.File) bool { return false }
