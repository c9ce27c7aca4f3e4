package protocol

// SearchStrategy names a way to search a site.
type SearchStrategy string

// The strategies, in the order in which they are tried.
const (
	SearchBySelector SearchStrategy = "selector"
	SearchByBox      SearchStrategy = "box"
	SearchByOpener   SearchStrategy = "opener"
	SearchByAddress  SearchStrategy = "declared_url"
	SearchByPage     SearchStrategy = "search_page"
	SearchByShortcut SearchStrategy = "shortcut"
)

// Search is the part of an Outcome that auto-search fills.
type Search struct {
	SearchPerformed *bool    `json:"searchPerformed,omitempty"`
	SearchQuery     string   `json:"searchQuery,omitempty"`
	SearchBox       *Element `json:"searchBox,omitempty"`
	// SearchButton is absent when no button was needed.
	SearchButton   *Element       `json:"searchButton,omitempty"`
	SearchStrategy SearchStrategy `json:"searchStrategy,omitempty"`
	// SearchRemembered is true when the strategy came from an earlier search of the site.
	SearchRemembered bool `json:"searchRemembered,omitempty"`
	// SearchFilters lists the filters that were set.
	SearchFilters []string `json:"searchFilters,omitempty"`
	Results       []Record `json:"results,omitempty"`
	// NoResults is true when the site says that nothing matches.
	NoResults bool     `json:"noResults,omitempty"`
	NextPage  *Element `json:"nextPage,omitempty"`
}

// Record is one search result.
type Record struct {
	Title   string `json:"title"`
	URL     string `json:"url,omitempty"`
	Snippet string `json:"snippet,omitempty"`
	Price   string `json:"price,omitempty"`
	Date    string `json:"date,omitempty"`
	Place   string `json:"place,omitempty"`
	// Sponsored is true for a row that the site marks as an advertisement.
	Sponsored bool `json:"sponsored,omitempty"`
	// Fields holds a table's cells by heading, or a card's labelled values. It is a pointer so that records can be compared.
	Fields *LabelledValues `json:"fields,omitempty"`
}

// SurveyRequest asks what a frame offers to search with.
type SurveyRequest struct {
	Query string `json:"query"`
	// Box is the ref of the only field to consider.
	Box string `json:"box,omitempty"`
}

// SearchSurvey is what one frame offers to search with. Each list has the best first.
type SearchSurvey struct {
	Boxes   []SearchField  `json:"boxes"`
	Openers []SearchOpener `json:"openers"`
	// Pages are the addresses of linked search pages.
	Pages []string `json:"pages"`
	// Shortcuts are the keys that may open a search box, and are safe to press. Hinted is true if the page names the first.
	Shortcuts []string `json:"shortcuts"`
	Hinted    bool     `json:"hinted,omitempty"`
	// Declares is true when the page has a SearchAction or links an OpenSearch description.
	Declares bool  `json:"declares,omitempty"`
	Wall     *Wall `json:"wall,omitempty"`
	// Loading is true when the page looks unfinished. Without Scripted it cannot change at all.
	Loading  bool `json:"loading,omitempty"`
	Scripted bool `json:"scripted,omitempty"`
	// Framed is true when the document shows frames.
	Framed   bool           `json:"framed,omitempty"`
	Baseline SearchBaseline `json:"baseline"`
}

// SearchBaseline holds hashes of a page's runs of text, alone and with their places, to tell later what a search changed.
type SearchBaseline struct {
	Seen []int `json:"seen"`
	// Content is the part of Seen that lies outside headers, menus and dialogs.
	Content []int `json:"content"`
}

// SearchField is a field that may be the search box.
type SearchField struct {
	Element Element `json:"element"`
	// Key is a hash that finds the field again in a later copy of the page.
	Key    string   `json:"key"`
	Score  float64  `json:"score"`
	Button *Element `json:"button,omitempty"`
	// Live is true when a script may answer the typing itself, with results or suggestions.
	Live bool `json:"live,omitempty"`
	// AsksWhere is true for a box that wants a place, which is used only where there is no other.
	AsksWhere bool `json:"asksWhere,omitempty"`
	// Submits is true when the field is in a form that names where it goes.
	Submits bool `json:"submits,omitempty"`
	// Address is what that form would open for the query, if it is sent by GET.
	Address string `json:"address,omitempty"`
	// Holds is true when the field has the query as its value already.
	Holds bool `json:"holds,omitempty"`
	// Blocked is true when the frame's Wall keeps the user from the field.
	Blocked bool `json:"blocked,omitempty"`
}

// SearchOpener is an icon or a fake field that may reveal the search box.
type SearchOpener struct {
	Element Element `json:"element"`
	Key     string  `json:"key"`
}

// WallKind says what a Wall wants.
type WallKind string

// The kinds of wall. WallDialog is any other modal dialog.
const (
	WallConsent WallKind = "consent"
	WallLogin   WallKind = "login"
	WallBot     WallKind = "bot"
	WallDialog  WallKind = "dialog"
)

// Wall is something that stands between the user and the page.
type Wall struct {
	Kind WallKind `json:"kind"`
	Name string   `json:"name,omitempty"`
}

// ObservationRequest asks what a page shows now. Without a query it asks for the records alone.
type ObservationRequest struct {
	Query    string          `json:"query,omitempty"`
	Baseline *SearchBaseline `json:"baseline,omitempty"`
	// Scope is the ref of the element to look in.
	Scope string `json:"scope,omitempty"`
}

// SearchObservation is what one frame shows, compared with the baseline.
type SearchObservation struct {
	// Fresh counts the characters of new text, suggestions aside. Lost counts the runs of content that went away.
	Fresh int `json:"fresh"`
	Lost  int `json:"lost"`
	// Mentions is true when new text names the query; Announces, when it speaks of results.
	Mentions  bool `json:"mentions,omitempty"`
	Announces bool `json:"announces,omitempty"`
	// Empty is true when new text says that nothing matches; Failed, when it reports an error.
	Empty   bool `json:"empty,omitempty"`
	Failed  bool `json:"failed,omitempty"`
	Loading bool `json:"loading,omitempty"`
	// Holds is true when a field has the query as its value.
	Holds  bool  `json:"holds,omitempty"`
	Framed bool  `json:"framed,omitempty"`
	Wall   *Wall `json:"wall,omitempty"`

	Results SearchList `json:"results"`
	// Suggestions is the list that hangs from the box, if one is open.
	Suggestions *SearchSuggestions `json:"suggestions,omitempty"`
	Next        *Element           `json:"next,omitempty"`
}

// SearchList is a page's repeated items.
type SearchList struct {
	// Records is bounded; Count is not. Matching counts the items that name the query, and Fresh the new ones.
	Records  []Record `json:"records"`
	Count    int      `json:"count"`
	Matching int      `json:"matching"`
	Fresh    int      `json:"fresh"`
	// Refs are the elements on which a snapshot should spend its budget.
	Refs []string `json:"refs"`
}

// SearchSuggestions is an open list of suggestions.
type SearchSuggestions struct {
	// Hits are the suggestions that are links to pages.
	Hits SearchList `json:"hits"`
	// Unlinked are the others: completions of the query, or hits that a script opens.
	Unlinked SearchList `json:"unlinked"`
	// Empty is true when the list says that nothing matches.
	Empty bool `json:"empty,omitempty"`
	// Selected is true when one is highlighted, so that Enter would pick it.
	Selected bool `json:"selected,omitempty"`
	// Offer is the ref of the one that searches for the query as typed.
	Offer string `json:"offer,omitempty"`
}

// FilterRequest asks how to set one filter.
type FilterRequest struct {
	Label  string   `json:"label"`
	Values []string `json:"values"`
	// Box is the ref of the search box. With it, only the controls submitted along with it count.
	Box string `json:"box,omitempty"`
}

// FilterAction says how a filter's control is worked.
type FilterAction string

// The ways to work a control.
const (
	FilterChoose  FilterAction = "choose"
	FilterCheck   FilterAction = "check"
	FilterUncheck FilterAction = "uncheck"
	FilterType    FilterAction = "type"
	FilterClick   FilterAction = "click"
	// FilterKeep is for a toggle button that is already as it should be.
	FilterKeep FilterAction = "keep"
)

// FilterStep is one control to work.
type FilterStep struct {
	Action FilterAction `json:"action"`
	Ref    string       `json:"ref"`
	// Values are in the control's own spelling and format.
	Values []string `json:"values,omitempty"`
	// Suggests is true for a field that may want one of its suggestions picked.
	Suggests bool `json:"suggests,omitempty"`
}

// FilterPlan answers a FilterRequest. With no steps and no problem, no control has the label.
type FilterPlan struct {
	Steps []FilterStep `json:"steps"`
	// Reveal is the ref of a control that unfolds hidden filters.
	Reveal string `json:"reveal,omitempty"`
	// Apply is the ref of the button that sends the controls' form.
	Apply string `json:"apply,omitempty"`
	// Problem says why the control that has the label cannot take the value.
	Problem string `json:"problem,omitempty"`
}
