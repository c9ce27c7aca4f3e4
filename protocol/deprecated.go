package protocol

// These names were released, so programs may import them. Pillion no longer uses them, and they are not generated to TypeScript.

// Report is an Outcome with the trees that it was worded from.
//
// Deprecated: the extension sends a PageReport.
type Report struct {
	Outcome
	Tree     []Node   `json:"tree,omitempty"`
	Diff     []Change `json:"diff,omitempty"`
	Late     []Change `json:"late,omitempty"`
	Compared bool     `json:"compared,omitempty"`
	Omitted  int      `json:"omitted,omitempty"`
	Differs  bool     `json:"differs,omitempty"`
	Printed  string   `json:"printed,omitempty"`
}

// The names of three page queries.
//
// Deprecated: use AskMarkup, AskFields and AskFile.
const (
	QueryMarkup = "markup"
	QueryFields = "fields"
	QueryFile   = "file"
)

// SearchLook is a SearchObservation.
//
// Deprecated: use SearchObservation.
type SearchLook = SearchObservation

// SearchLookRequest is an ObservationRequest.
//
// Deprecated: use ObservationRequest.
type SearchLookRequest = ObservationRequest
