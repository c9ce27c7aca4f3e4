package protocol

import (
	"bytes"
	"encoding/json"
)

// LabelledValue is a table's cell under its heading, or a value beside its label on a card.
type LabelledValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// LabelledValues is written as a JSON object that keeps its order. The page sends a list, because Chrome sorts the
// keys of an object.
type LabelledValues []LabelledValue

// MarshalJSON writes an object.
func (values LabelledValues) MarshalJSON() ([]byte, error) {
	out := bytes.NewBufferString("{")
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i, each := range values {
		if i > 0 {
			out.WriteByte(',')
		}
		_ = encoder.Encode(each.Name) // A buffer takes any string.
		out.WriteByte(':')
		_ = encoder.Encode(each.Value)
	}
	return append(out.Bytes(), '}'), nil
}

// UnmarshalJSON reads a list or an object.
func (values *LabelledValues) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, (*[]LabelledValue)(values))
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err := decoder.Token()
	for *values = nil; err == nil && decoder.More(); {
		var name json.Token
		var each LabelledValue
		if name, err = decoder.Token(); err == nil {
			each.Name, _ = name.(string)
			err = decoder.Decode(&each.Value)
			*values = append(*values, each)
		}
	}
	return err
}

// ListRequest asks for the rows of a frame's chief list.
type ListRequest struct {
	// Scope is the ref of the element to look in.
	Scope string `json:"scope,omitempty"`
	Max   int    `json:"max"`
	// Collection names a series of requests, in which a document gives each row once. Without it, a table's rows
	// come as records too.
	Collection string `json:"collection,omitempty"`
	// Like is the kind of the list that an earlier request found. No other list is read.
	Like *ListKind `json:"like,omitempty"`
}

// ListKind finds a list again on its next page.
type ListKind struct {
	// Selector matches the list's items, or its table.
	Selector string `json:"selector"`
	// Headings is set for a table.
	Headings []string `json:"headings,omitempty"`
}

// ListPart is what a frame shows of a list.
type ListPart struct {
	// Kind is absent when there is no such list. Score compares the lists of several frames.
	Kind  *ListKind `json:"kind,omitempty"`
	Score float64   `json:"score,omitempty"`
	Rows  []ListRow `json:"rows"`
	// Unread is true when the document has more rows than were given.
	Unread bool `json:"unread,omitempty"`
	// Total is the length of the whole list, where the page states it.
	Total int `json:"total,omitempty"`
	// TotalIsStated is true if it does so in words. A grid's declared count may be that of one page, and may grow.
	TotalIsStated bool `json:"totalIsStated,omitempty"`
	// MissingColumns counts the columns that a grid declares and has not drawn.
	MissingColumns int         `json:"missingColumns,omitempty"`
	Scroll         *ListScroll `json:"scroll,omitempty"`
	Pager          ListPager   `json:"pager"`
	Loading        bool        `json:"loading,omitempty"`
	// Empty is true when the page says that it has nothing to list.
	Empty bool  `json:"empty,omitempty"`
	Wall  *Wall `json:"wall,omitempty"`
}

// ListRow has either a table's cells or a record.
type ListRow struct {
	Cells  LabelledValues `json:"cells,omitempty"`
	Record *Record        `json:"record,omitempty"`
	// Key tells apart rows that read the same: a row's index in its grid, or its link.
	Key string `json:"key,omitempty"`
}

// ListScroll says where a list stands in the pane that scrolls it.
type ListScroll struct {
	// Ref is an element that the pane scrolls.
	Ref string `json:"ref"`
	// UndrawnAbove and UndrawnBelow are true where a virtual list keeps room for rows that it has not drawn.
	UndrawnAbove bool `json:"undrawnAbove,omitempty"`
	UndrawnBelow bool `json:"undrawnBelow,omitempty"`
	// Ahead is how many pixels the pane can go down without passing rows by.
	Ahead int `json:"ahead"`
	// Behind is how many pixels the pane must go up to show the last row, if it has scrolled past that.
	Behind int  `json:"behind,omitempty"`
	AtEnd  bool `json:"atEnd,omitempty"`
}

// ListPager describes the controls that turn a list's pages.
type ListPager struct {
	Next *Element `json:"next,omitempty"`
	// IsLast is true when the pager shows that no page follows. HasLater is true when it shows that one does.
	IsLast   bool `json:"isLast,omitempty"`
	HasLater bool `json:"hasLater,omitempty"`
	// HasEarlier is true on any page but the first.
	HasEarlier bool `json:"hasEarlier,omitempty"`
}

// PartialTable is a table of which the page has drawn only some rows. Total is 0 if the page does not state it.
type PartialTable struct {
	Drawn int `json:"drawn"`
	Total int `json:"total"`
}
