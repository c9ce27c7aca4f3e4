package protocol

import "encoding/json"

// PageQuery names one of the page script's read-only functions, with the types of its argument and its answer.
// The TypeScript interface PageQueries is generated from these constants, so both sides fail to compile if they disagree.
type PageQuery[Args, Answer any] string

// The page queries.
const (
	// AskText returns the visible text.
	AskText PageQuery[NoArgs, string] = "text"
	// AskVersion returns a value that differs whenever a read may differ, or "" when there is no telling.
	AskVersion PageQuery[NoArgs, string] = "version"
	// AskDropDiff forgets the changes that quiet actions deferred, so that no later action is blamed for them.
	AskDropDiff PageQuery[NoArgs, any] = "dropDiff"
	// AskPageTools returns the tools that the document offers.
	AskPageTools PageQuery[NoArgs, []PageTool] = "pageTools"
	// AskLinksTo returns the facts about the page's links to an address.
	AskLinksTo PageQuery[string, []Facts] = "linksTo"
	// AskChoice looks for one option of a custom select.
	AskChoice PageQuery[ChoiceRequest, Choice] = "findChoice"
	// AskShownChoice returns what the custom select with a ref shows as chosen.
	AskShownChoice PageQuery[string, string] = "shownChoice"
	// AskFieldChange compares the field with a ref with how it was at the last time of asking.
	AskFieldChange PageQuery[string, FieldChange] = "fieldChange"

	AskMarkup PageQuery[MarkupRequest, Markup]          = "markup"
	AskFields PageQuery[[]FieldRequest, []FieldMatches] = "fields"
	AskFile   PageQuery[NoArgs, FetchedFile]            = "file"

	AskList PageQuery[ListRequest, ListPart] = "list"
	// AskPartialTables looks in the element with a ref, or with "" in the whole frame.
	AskPartialTables PageQuery[string, []PartialTable] = "partialTables"

	AskSurvey      PageQuery[SurveyRequest, SearchSurvey]           = "searchSurvey"
	AskObservation PageQuery[ObservationRequest, SearchObservation] = "searchObservation"
	AskFilterPlan  PageQuery[FilterRequest, FilterPlan]             = "searchFilter"
	// AskDeclaredSearch returns the templates of the search addresses that the site declares.
	AskDeclaredSearch PageQuery[NoArgs, []string] = "searchDeclared"
	// AskNextChange answers when the page changes, or after so many milliseconds.
	AskNextChange PageQuery[int, any] = "nextChange"
	// AskFormAddress returns the address that a field's form would open with that text, or "".
	AskFormAddress PageQuery[FieldText, string] = "searchFormAddress"
	// AskSuggestion returns the ref of the field's suggestion that starts with the text, or "".
	AskSuggestion PageQuery[FieldText, string] = "searchSuggestion"
)

// NoArgs is the argument of a query that takes none.
type NoArgs struct{}

// With binds a query to its argument.
func (q PageQuery[Args, Answer]) With(args Args) BoundQuery[Answer] {
	return BoundQuery[Answer]{Name: string(q), Args: args}
}

// BoundQuery is a Query whose answer has a known type. It asks the top frame.
type BoundQuery[Answer any] Query

// InFrameOf asks the frame that holds a ref. An empty ref leaves the query as it is.
func (q BoundQuery[Answer]) InFrameOf(ref string) BoundQuery[Answer] {
	q.Ref = ref
	return q
}

// InAllFrames asks every allowed frame, the top one first.
func (q BoundQuery[Answer]) InAllFrames() BoundQuery[Answer] {
	q.AllFrames = true
	return q
}

// Query is a PageQuery on the wire.
type Query struct {
	Name string `json:"name"`
	Args any    `json:"args,omitempty"`
	// AllFrames asks every allowed frame, the top one first. Ref asks the frame that holds it.
	// With neither, only the top frame is asked.
	AllFrames bool   `json:"allFrames,omitempty"`
	Ref       string `json:"ref,omitempty"`
	// Unmasked is for the gate alone, which matches the answer against checkpoints and then drops it.
	Unmasked bool `json:"unmasked,omitempty"`
}

// FrameAnswer is one frame's answer to a Query.
type FrameAnswer struct {
	URL string `json:"url"`
	// Host is the ref of the frame's element in its parent; the top frame has none.
	Host  string          `json:"host,omitempty"`
	Value json.RawMessage `json:"value"`
}

// FieldText is a field's ref, and text for it.
type FieldText struct {
	Ref  string `json:"ref"`
	Text string `json:"text"`
}

// FieldChange says whether the page has changed a field, and what it shows if so.
type FieldChange struct {
	Changed bool   `json:"changed"`
	Shown   string `json:"shown,omitempty"`
}

// ChoiceRequest looks for the option of a custom select that has a label or a value.
type ChoiceRequest struct {
	Ref   string `json:"ref"`
	Value string `json:"value"`
	// Required makes it an error, which lists the choices, that there is no such option.
	Required bool `json:"required,omitempty"`
}

// Choice answers a ChoiceRequest.
type Choice struct {
	// IsOpen is false when the list has to be opened first.
	IsOpen bool `json:"isOpen"`
	// Field is the ref of the field that filters the list, if it has one.
	Field      string `json:"field,omitempty"`
	Option     string `json:"option,omitempty"`
	Label      string `json:"label,omitempty"`
	IsSelected bool   `json:"isSelected,omitempty"`
	// IsTyped is true when the value is typed into the field, and nothing is clicked.
	IsTyped bool `json:"isTyped,omitempty"`
}
