package protocol

// Recording what the user does in a tab, to make a routine of it.
const (
	MethodRecord   Method = "record"   // RecordRequest → Recorded
	NoticeRecorded Method = "recorded" // extension: Recorded
)

// MaskedValue stands for a password in a recorded step. The password itself never leaves the page.
const MaskedValue = "[masked]"

// RecordRequest starts recording in Scope.Tab or, with none, in the tab in front. With Stop it ends that.
type RecordRequest struct {
	Stop bool `json:"stop,omitempty"`
}

// Recorded is one thing that happened in the recorded tab. With no Tool, it only tells where the last step has led.
type Recorded struct {
	// Tool and Arguments are the call that would do the same, and Elements stand for its targets.
	Tool      string         `json:"tool,omitempty"`
	Arguments map[string]any `json:"arguments,omitempty"`
	Elements  []Element      `json:"elements,omitempty"`
	// Replaces counts the latest steps that this one takes the place of, as a field's newer value does.
	Replaces int `json:"replaces,omitempty"`

	URL string `json:"url,omitempty"`
	// Message is an alert or a status that has come up since the last step.
	Message string `json:"message,omitempty"`
	// Closed is true when the user has closed the tab.
	Closed bool `json:"closed,omitempty"`
}

// Recording is the state of the recorder, for the popup and the command line.
type Recording struct {
	Name string `json:"name"`
	// Steps counts those so far.
	Steps int `json:"steps"`
	// Result is set once the recording has ended. It says what was saved or, with Failed, why nothing was.
	Result string `json:"result,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}
