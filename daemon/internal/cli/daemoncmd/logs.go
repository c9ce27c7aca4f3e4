package daemoncmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/internal/printable"
)

const followInterval = 250 * time.Millisecond

func logsCommand() *cobra.Command {
	var count uint
	var follow, pathOnly bool
	cmd := command.New("logs", "Show the end of the daemon's log", cobra.NoArgs, func(c *command.Context) error {
		if pathOnly {
			fmt.Println(c.Home.LogFile())
			return nil
		}
		text, err := os.ReadFile(c.Home.LogFile())
		if errors.Is(err, fs.ErrNotExist) {
			fmt.Fprintln(os.Stderr, "There is no log yet, because the daemon has never run.")
		} else if err != nil {
			return err
		}
		fmt.Print(printable.Text(string(lastLines(text, count))))
		if follow {
			followLog(c, c.Home.LogFile(), int64(len(text)))
		}
		return nil
	})
	cmd.Flags().UintVarP(&count, "lines", "n", 100, "how many lines to show")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep showing new lines")
	cmd.Flags().BoolVar(&pathOnly, "path", false, "print only the log's path")
	return cmd
}

func lastLines(text []byte, count uint) []byte {
	start := len(text)
	for ; count > 0 && start > 0; count-- {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:]
}

// followLog opens the file anew each time, so that it follows a rotation and never blocks one.
func followLog(ctx context.Context, path string, shown int64) {
	for ctx.Err() == nil {
		time.Sleep(followInterval)
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		if info, err := file.Stat(); err == nil {
			if info.Size() < shown {
				shown = 0
			}
			added, _ := io.ReadAll(io.NewSectionReader(file, shown, info.Size()-shown))
			shown += int64(len(added))
			fmt.Print(printable.Text(string(added)))
		}
		_ = file.Close()
	}
}
