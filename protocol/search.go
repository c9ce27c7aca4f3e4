package protocol

// Search is the part of an Outcome that auto-search fills.
type Search struct {
	SearchPerformed *bool    `json:"searchPerformed,omitempty"`
	SearchQuery     string   `json:"searchQuery,omitempty"`
	SearchBox       *Element `json:"searchBox,omitempty"`
	Results         []Record `json:"results,omitempty"`
}

// Record is one search result.
type Record struct {
	Title   string `json:"title"`
	URL     string `json:"url,omitempty"`
	Snippet string `json:"snippet,omitempty"`
	Price   string `json:"price,omitempty"`
	Date    string `json:"date,omitempty"`
	Place   string `json:"place,omitempty"`
}
