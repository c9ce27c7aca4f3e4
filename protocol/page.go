package protocol

// Mask stands for a secret in text that comes from the extension.
const Mask = "••••"

// BrowserSchemes lists the schemes of the addresses that the browser handles itself. Any other is for another program.
const BrowserSchemes = "http https file blob data about javascript chrome chrome-extension"

// SnapshotChars is a snapshot's budget unless the caller gives one.
const SnapshotChars = 12000

// Node is one line of the accessibility tree. A run of text has the role "text".
type Node struct {
	Role string `json:"role"`
	Name string `json:"name,omitempty"`
	Ref  string `json:"ref,omitempty"`
	// States are written in brackets, such as "checked" or "level=2". They never hold page text.
	States []string `json:"states,omitempty"`
	// Text is a field's value or the node's only text.
	Text     string `json:"text,omitempty"`
	URL      string `json:"url,omitempty"`
	Children []Node `json:"children,omitempty"`
	// More counts the items folded here. Ref is then the cursor that continues from them.
	More int `json:"more,omitempty"`
}

// Change is a node that appeared or went away. An edit is one of each.
type Change struct {
	Added bool `json:"added,omitempty"`
	Node  Node `json:"node"`
}

// Point is a place in the tab's viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Element names an element as the page itself describes it.
type Element struct {
	Role string `json:"role"`
	Name string `json:"name,omitempty"`
	Ref  string `json:"ref,omitempty"`
	// Context is the text of the element's row or card, or else the nearest heading.
	Context string `json:"context,omitempty"`
	// Locator finds the element again on a later visit. It is set only in a call that is being recorded.
	Locator string `json:"locator,omitempty"`
	// FrameOrigin goes with Locator, for an element inside a frame.
	FrameOrigin string `json:"frameOrigin,omitempty"`
}

// Facts is what the page says about an element. The gate judges these and nothing else.
type Facts struct {
	Element
	// URL and Document identify the frame that holds the element; Title is that frame's.
	URL      string `json:"url"`
	Title    string `json:"title,omitempty"`
	Document string `json:"document"`
	Tag      string `json:"tag"`
	Type     string `json:"type,omitempty"`
	// Labels are the other words on the control: its visible text, title, value, and those of
	// the controls around it or under the point, which a click would reach too.
	Labels []string `json:"labels,omitempty"`
	// Hints are the id, name, class, variant and test ids of the control and its icon.
	Hints string `json:"hints,omitempty"`
	// Href is the address of the link that a click would follow.
	Href string `json:"href,omitempty"`
	// Method is the HTTP method that the markup declares for a script or a server to use, as data-method does.
	Method string `json:"method,omitempty"`
	// Opens is "menu" or "section" for a control that says it only shows one, and "view" for a toggle or a column's header.
	// It is "form" for one that shows a hidden form, whose own button has the same name.
	Opens string `json:"opens,omitempty"`
	// Group holds the ids, classes and names of the few elements around the control.
	Group string `json:"group,omitempty"`
	// Dialog is the name and text of the dialog around the element, without its buttons.
	Dialog  string `json:"dialog,omitempty"`
	Heading string `json:"heading,omitempty"`
	// Notice is the text right beside the control, such as a warning, a total or the small print.
	Notice string `json:"notice,omitempty"`
	// Editable is true where text can be typed; Multiline for a text area or a rich editor.
	Editable  bool `json:"editable,omitempty"`
	Multiline bool `json:"multiline,omitempty"`
	// IsCode is true for a code editor.
	IsCode bool `json:"isCode,omitempty"`
	// Sensitive is "password", "card" or "code" for a field whose value is masked, or "private" for one that the user
	// typed into during a handover.
	Sensitive string `json:"sensitive,omitempty"`
	// Checked is set for whatever can be ticked.
	Checked *bool `json:"checked,omitempty"`
	// Chosen holds the labels of the options that a select action would pick.
	Chosen []string `json:"chosen,omitempty"`
	// Submits is true when a click on the element submits Form.
	Submits bool  `json:"submits,omitempty"`
	Form    *Form `json:"form,omitempty"`
	// Changed lists the fields of the element's document that agents have changed, oldest first.
	Changed []ChangedField `json:"changed,omitempty"`
	// AsField describes the field that the element is or labels. Its To is the present value.
	AsField *ChangedField `json:"asField,omitempty"`
	// Unmasked holds the same facts before masking, if that changed them. It is judged, and never shown or kept.
	Unmasked *Facts `json:"unmasked,omitempty"`
	// SetsOff describes the other controls that the keys would press, such as a dialog's button or the next radio button.
	SetsOff []Facts `json:"setsOff,omitempty"`
	// Revealed is true when the element was not on show before the last approved input in its document.
	Revealed bool `json:"revealed,omitempty"`
	// Amounts are the lines near the element that hold a price, and the page's totals. Only ResolveRequest.Details fills them.
	Amounts []string `json:"amounts,omitempty"`
	// HasSocket is true when the tab has an open WebSocket, whose messages cannot be held.
	HasSocket bool `json:"hasSocket,omitempty"`
	// Obscured is true when masking has hidden some of the words above, so that they cannot be judged.
	Obscured bool `json:"obscured,omitempty"`
	// Digest changes with the element's labels, its record and its form's values.
	Digest string `json:"digest"`
}

// ToJudge returns the facts before masking. Otherwise a model could hide "Pay now" from the gate by typing it as a password.
func (f *Facts) ToJudge() *Facts {
	if f.Unmasked != nil {
		return f.Unmasked
	}
	return f
}

// Form is the form around an element or, without one, the nearest group of fields with a button.
type Form struct {
	// Implied is true when there is no form element.
	Implied bool   `json:"implied,omitempty"`
	Action  string `json:"action,omitempty"`
	Method  string `json:"method,omitempty"`
	Search  bool   `json:"search,omitempty"`
	// Buttons are the names of the buttons that Enter may press, the default first.
	Buttons []string `json:"buttons,omitempty"`
	Fields  []Field  `json:"fields,omitempty"`
}

// Field describes one field of a form.
type Field struct {
	Name         string `json:"name,omitempty"`
	Type         string `json:"type"`
	Autocomplete string `json:"autocomplete,omitempty"`
	Sensitive    string `json:"sensitive,omitempty"`
	Filled       bool   `json:"filled,omitempty"`
	// IsCode is true for a code editor.
	IsCode bool `json:"isCode,omitempty"`
	// Changed is true when an agent has changed the field.
	Changed bool `json:"changed,omitempty"`
	// Label and Value are what the user sees of a field that is not sensitive. Only ResolveRequest.Details fills them.
	Label string `json:"label,omitempty"`
	Value string `json:"value,omitempty"`
	// Chosen is the label of a select's current option.
	Chosen string `json:"chosen,omitempty"`
}

// ChangedField is a field that no longer holds what it did before an agent first acted on it.
type ChangedField struct {
	Ref string `json:"ref,omitempty"`
	// Label is what the user reads, Name what a request would call the field, and Section the legend or heading above it.
	Label   string `json:"label,omitempty"`
	Name    string `json:"name,omitempty"`
	Section string `json:"section,omitempty"`
	Type    string `json:"type"`
	// From and To are masked and cut short. They are FieldOn or FieldOff for whatever can be ticked.
	From      string `json:"from,omitempty"`
	To        string `json:"to,omitempty"`
	Sensitive string `json:"sensitive,omitempty"`
	// InForm is true when the field belongs to the same form as the element that is being judged.
	InForm bool `json:"inForm,omitempty"`
}

// The values of a ChangedField that can be ticked.
const (
	FieldOn  = "on"
	FieldOff = "off"
)

// Tab describes a browser tab.
type Tab struct {
	ID    int    `json:"id"`
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
	// Owned is true when the caller opened the tab or was given it.
	Owned   bool `json:"owned,omitempty"`
	Current bool `json:"current,omitempty"`
	// InFront is true for the tab that its window shows.
	InFront bool `json:"inFront,omitempty"`
	// Dialog is the dialog that blocks the tab.
	Dialog *Dialog `json:"dialog,omitempty"`
}

// Dialog is an alert, confirm, prompt or beforeunload box.
type Dialog struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	// DefaultPrompt is what a prompt's field holds at first.
	DefaultPrompt string `json:"defaultPrompt,omitempty"`
	// ID tells one dialog from the next.
	ID string `json:"id,omitempty"`
}
