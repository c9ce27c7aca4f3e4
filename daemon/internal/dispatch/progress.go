package dispatch

import "context"

// Progress says how far a long call has come.
type Progress struct {
	// Done counts the steps that are done, and Step describes the last of them.
	Done int    `json:"done"`
	Step string `json:"step"`
}

type progressKey struct{}

// WithProgress gives a call a listener, which is called before the next step starts, and not after the call has returned.
func WithProgress(ctx context.Context, listener func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, listener)
}

// ReportProgress tells the call's listener, if it has one.
func ReportProgress(ctx context.Context, progress Progress) {
	if listener, ok := ctx.Value(progressKey{}).(func(Progress)); ok {
		listener(progress)
	}
}
