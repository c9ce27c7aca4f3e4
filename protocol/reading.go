package protocol

// MarkupRequest asks a frame for its rendered tree as HTML.
type MarkupRequest struct {
	// Ref narrows the answer of the frame that holds it to that element.
	Ref string `json:"ref,omitempty"`
	// Data adds what extraction needs: the head, structured data, class names, and hidden elements, marked.
	Data bool `json:"data,omitempty"`
}

// Markup is a frame's rendered tree.
type Markup struct {
	HTML string `json:"html"`
	// Mime is the document's type.
	Mime string `json:"mime"`
	// Scoped is true when HTML is the element of the request's ref.
	Scoped bool `json:"scoped,omitempty"`
	// Cut is true when the size limit ended the writing.
	Cut bool `json:"cut,omitempty"`
}

// FieldRequest asks for the text, or an attribute, of the elements that a CSS selector or a ref names.
type FieldRequest struct {
	Selector  string `json:"selector"`
	Attribute string `json:"attribute,omitempty"`
	All       bool   `json:"all,omitempty"`
}

// FieldMatches is one frame's answer to a FieldRequest.
type FieldMatches struct {
	// Values holds HTML for each match, or for the first. Hidden elements match only when no visible one does.
	Values []string `json:"values"`
	Count  int      `json:"count"`
	Hidden bool     `json:"hidden,omitempty"`
	// Invalid is true when the selector is not CSS.
	Invalid bool `json:"invalid,omitempty"`
}

// FetchedFile is the file that a tab shows, fetched again by that tab.
type FetchedFile struct {
	Bytes []byte `json:"bytes"`
}
