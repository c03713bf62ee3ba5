package scenarios

import (
	"fmt"
	"os"

	"github.com/shirou/gopsutil/v4/disk"
)

// leastFree is two of PostgreSQL's log segments. A write that failed may have left that much unused.
const leastFree = 32 << 20

// fullDisk reports a temporary folder without room. Targets and services keep their state there, and
// what they do when it runs out, such as refusing connections, does not name the cause.
func fullDisk() error {
	usage, err := disk.Usage(os.TempDir())
	if err != nil || usage.Total == 0 || usage.Free >= leastFree { // some file systems tell no size
		return nil
	}
	return fmt.Errorf("the disk of %s is full (%d MB free): make room, or set TMPDIR", os.TempDir(), usage.Free>>20)
}
