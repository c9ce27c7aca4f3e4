package protocol

// The messages about writes, which are a page's requests with any method but GET, HEAD and OPTIONS.
const (
	NoticeWrite      Method = "write"       // extension: Write, which waits for its verdict
	NoticeVerdict    Method = "verdict"     // daemon: WriteVerdict
	NoticeWritesGone Method = "writes_gone" // extension: WritesGone
	MethodSendHeld   Method = "send_held"   // SendHeld → PageReport
)

// UnparkedHeader marks the redirect by which a held write goes on to its real address.
const UnparkedHeader = "x-pillion-unparked"

// WriteRules travel with each request, and say which of a tab's writes need a verdict.
type WriteRules struct {
	// Judged is true when those that follow an input do.
	Judged bool `json:"judged,omitempty"`
	// Strict is true when all do, and none may leave while the debugger is away.
	Strict bool `json:"strict,omitempty"`
	// ReadOnly lists the hosts to which Strict applies in any case.
	ReadOnly []string `json:"readOnly,omitempty"`
}

// WriteCause says when a write was made.
type WriteCause string

// The causes of a write.
const (
	// CauseInput is from an input until its report, and CauseLate is a few seconds more.
	CauseInput WriteCause = "input"
	CauseLate  WriteCause = "late"
	// CausePage is any other time, and any time in a document that has had no input.
	CausePage WriteCause = "page"
)

// Write holds the facts that a write is judged by.
type Write struct {
	ID     string `json:"id,omitempty"`
	Caller string `json:"caller,omitempty"`
	Tab    int    `json:"tab,omitempty"`
	Method string `json:"method"`
	// URL has typed secrets masked. Address and Bytes, the start of the body, are for judging only.
	URL     string `json:"url"`
	Address string `json:"rawUrl"`
	Bytes   []byte `json:"bytes,omitempty"`
	// IsCut is true when there is more body than Bytes, or the browser would not show it.
	IsCut       bool   `json:"isCut,omitempty"`
	ContentType string `json:"contentType,omitempty"`
	// Override is the method that a header asks the server to assume.
	Override string     `json:"override,omitempty"`
	IsBeacon bool       `json:"isBeacon,omitempty"`
	Cause    WriteCause `json:"cause"`
	// IsPoll is true when the page has made the same request by itself more than once.
	IsPoll bool `json:"isPoll,omitempty"`
	// Status and Failure are set for a write that was sent and has ended.
	Status  int    `json:"status,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// WriteFate is what becomes of a write.
type WriteFate string

// The fates of a write. One that is held later gets one of the other two.
const (
	FateSend WriteFate = "send"
	FateHold WriteFate = "hold"
	FateDrop WriteFate = "drop"
)

// WriteVerdict answers a Write.
type WriteVerdict struct {
	Tab  int       `json:"tab"`
	ID   string    `json:"id"`
	Fate WriteFate `json:"fate"`
}

// WritesGone names held writes that went with their page. When a tab closes, all do.
type WritesGone struct {
	Tab      int      `json:"tab"`
	IDs      []string `json:"ids,omitempty"`
	IsClosed bool     `json:"isClosed,omitempty"`
}

// SendHeld sends held writes, and goes on with the action that they interrupted.
type SendHeld struct {
	Reporting
	IDs []string `json:"ids"`
}

// SentRequest is a write that left the browser. With neither Status nor Failure, it had no answer yet.
type SentRequest struct {
	Method  string `json:"method"`
	URL     string `json:"url"`
	Status  int    `json:"status,omitempty"`
	Failure string `json:"failure,omitempty"`
}
