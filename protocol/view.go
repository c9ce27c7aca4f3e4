package protocol

// ViewRequest opens a view (Locator), reads from one (Read) or closes one (Close). It never waits.
//
// A view is what a script's evaluate sees of one frame's DOM. The page numbers the objects that the script has
// reached, starting with 0 for the window and 1 for the document, and a read takes one property from a run of them.
type ViewRequest struct {
	// Locator is written out as in a script. The view is of its frame, and ViewAnswer.Lists[0] holds its matches.
	Locator string `json:"locator,omitempty"`
	// All allows several matches, which are otherwise an error with CodeAmbiguous.
	All bool `json:"all,omitempty"`

	// View and Frame come from the answer that opened the view.
	View  int `json:"view,omitempty"`
	Frame int `json:"frame,omitempty"`

	// Read names a property, or a method to call with Args. The page refuses all but a list of harmless reads.
	Read string `json:"read,omitempty"`
	Args []any  `json:"args,omitempty"`
	// Node is the number of the object to read from.
	Node int `json:"node,omitempty"`
	// Ahead asks for the same read from so many of the following numbers, or of the preceding ones if it is
	// negative. The page may stop sooner.
	Ahead int `json:"ahead,omitempty"`

	Close bool `json:"close,omitempty"`
}

// ViewAnswer answers a ViewRequest. A read fills one of Values, Nodes and Lists, with an entry for each object read.
// Its shape is all in numbers, so that masking can rewrite any string.
type ViewAnswer struct {
	View  int `json:"view,omitempty"`
	Frame int `json:"frame,omitempty"`

	Values []any `json:"values,omitempty"`
	// Nodes holds numbers of objects, with -1 for null.
	Nodes []int   `json:"nodes,omitempty"`
	Lists [][]int `json:"lists,omitempty"`
	// Absent lists the entries whose object has no such property, and Refused those that the view does not offer.
	Absent  []int `json:"absent,omitempty"`
	Refused []int `json:"refused,omitempty"`
	// Numbers lists the Values that are numbers written as text, because JSON has no NaN or Infinity.
	Numbers []int `json:"numbers,omitempty"`
	// Thrown is the name and the message of the DOM's own exception, such as a selector's SyntaxError.
	Thrown []string `json:"thrown,omitempty"`
}
