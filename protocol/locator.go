package protocol

// LocatorRead names what to read from the elements that a locator matches.
type LocatorRead string

// The reads. Each gives one value for an element, and all text is masked.
const (
	// ReadCount gives no values: only LocatorAnswer.Count.
	ReadCount       LocatorRead = "count"
	ReadInnerText   LocatorRead = "innerText"
	ReadTextContent LocatorRead = "textContent"
	ReadInnerHTML   LocatorRead = "innerHTML"
	ReadInputValue  LocatorRead = "inputValue"
	// ReadAttribute gives the attribute that LocatorRequest.Name names, or null.
	ReadAttribute LocatorRead = "attribute"
	// ReadBoundingBox gives {x, y, width, height} in the tab's viewport, or null for an element that is not drawn.
	ReadBoundingBox LocatorRead = "boundingBox"
	ReadVisible     LocatorRead = "visible"
	ReadEnabled     LocatorRead = "enabled"
	ReadEditable    LocatorRead = "editable"
	ReadChecked     LocatorRead = "checked"
	// ReadRef gives a ref, which goes on naming that very element.
	ReadRef LocatorRead = "ref"
	// ReadContent gives the HTML of the element's whole document, and ReadTitle its title.
	ReadContent LocatorRead = "content"
	ReadTitle   LocatorRead = "title"
	// ReadSelected gives the values of a select's chosen options.
	ReadSelected LocatorRead = "selected"
	// ReadFrame gives {ref, url, name} for a frame's element, or null if Pillion may not enter the frame.
	ReadFrame LocatorRead = "frame"
	// ReadNearest gives LocatorAnswer.Nearest in place of values.
	ReadNearest LocatorRead = "nearest"
)

// LocatorRequest reads from a locator's elements as they are now. It never waits.
type LocatorRequest struct {
	// Locator is written out as in a script, such as getByRole("row").nth(2).
	Locator string      `json:"locator"`
	Read    LocatorRead `json:"read"`
	Name    string      `json:"name,omitempty"`
	// All reads from every match. Otherwise several matches are an error with CodeAmbiguous.
	All bool `json:"all,omitempty"`
}

// LocatorAnswer answers a LocatorRequest. No match is no error: Count is then 0.
type LocatorAnswer struct {
	Count  int   `json:"count"`
	Values []any `json:"values,omitempty"`
	// Nearest lists the few visible elements that come closest to what a locator with no match asks for.
	Nearest []Element `json:"nearest,omitempty"`
}
