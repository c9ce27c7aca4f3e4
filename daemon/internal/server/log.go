package server

import (
	"io"
	"log/slog"
	"os"

	"golang.org/x/term"
	"gopkg.in/natefinch/lumberjack.v2"
)

// openLog sends slog to the rotating file, and to the terminal of a daemon that runs in one.
func openLog(cfg Config) (level *slog.LevelVar, closeLog func()) {
	_ = os.MkdirAll(cfg.Home.Path("logs"), 0o700)
	file := &lumberjack.Logger{Filename: cfg.Home.LogFile(), MaxSize: 5, MaxBackups: 3}
	var out io.Writer = file
	if !cfg.Isolated && term.IsTerminal(int(os.Stderr.Fd())) {
		out = io.MultiWriter(os.Stderr, file)
	}
	level = &slog.LevelVar{}
	slog.SetDefault(slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: level})))
	return level, func() {
		// A late log line would reopen the file, and so recreate a private daemon's deleted folder.
		slog.SetDefault(slog.New(slog.DiscardHandler))
		_ = file.Close()
	}
}
