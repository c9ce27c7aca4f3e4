package protocol

// PageTool is a tool that a page has registered through WebMCP. All of it is the page's text.
type PageTool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Schema is the JSON Schema of its arguments, as text. It is empty if the page gave none, or one that is too long.
	Schema string `json:"schema,omitempty"`
	// Consequential is true when the page says that the tool is hard to undo. A claim to be read-only is not passed on.
	Consequential bool `json:"consequential,omitempty"`
}
