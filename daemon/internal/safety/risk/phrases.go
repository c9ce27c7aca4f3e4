package risk

import (
	"embed"
	"io/fs"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// The word lists, one file a language. All apply to every page, since pages mix and misdeclare languages.
// A line is "class: " and a list as text.ParseList reads it. A phrase matches whole words, or anywhere in a script without spaces.
//
//	stem*   any ending
//	^word   only at the start of a label, for a verb that is also a noun
//	+word   only at the start of a label that goes on to name something other than a part of the page
//	=word   only as the whole label, fillers and numbers aside
//	~word   only beside a price, in a dialog, or in a form that has been filled in
//	$word   only at either end of a label that has a price
//
// A risky phrase overrules the harmless words inside it: "open" only looks, but "open a dispute" sends.
//
//go:embed words/*.txt
var wordFiles embed.FS

// A class is the key at the start of a line: a Kind, whose phrases name an effect by themselves, or one of these.
type class = Kind

const (
	// A verb and an object name an effect together, as listed in pairs.
	verbEnd, objectService             class = "end", "service"          // "Stop" "subscription"
	verbCancel, objectBooking          class = "annul", "arranged"       // "Cancel" "flight"
	verbChange, objectCredential       class = "change", "credential"    // "Reset" "password"
	verbGrant, objectPermission        class = "give", "right"           // "Make" "admin"
	verbClear, objectRecords           class = "clear", "records"        // "Clear" "history"
	verbAccept, objectContract         class = "take", "pact"            // "Accept" "lease"
	verbOperate, objectSystem          class = "work", "machine"         // "Restart" "server"
	verbStart, objectPaidPlan          class = "begin", "billed"         // "Start" "membership"
	verbNotify, objectAudience         class = "tell", "audience"        // "Email" "customers"
	verbFinish, objectPayment          class = "finish", "paying"        // "Confirm" "order"
	objectTransfer, objectMessage      class = "transferring", "sending" // "withdrawal", "application"
	objectDeletion, objectCancellation class = "deleting", "cancelling"  // "removal", "termination"

	// Other words of a label.
	classAgree      class = "agree"    // OK, Yes, Save: what is around the control decides
	classNext       class = "next"     // Continue, Next: likewise, but a step is seldom the last
	classDismiss    class = "aside"    // Cancel, Later, Translate: what is around the control is not about it
	classView       class = "looks"    // View, How: starts a label that only shows or declines something
	classHarmless   class = "harmless" // makes any label harmless
	classTopic      class = "topic"    // makes a verb a noun, as in "Transfer history"
	classCompound   class = "compound" // does so only right after a ^word, as in "Refund requests"
	classTrivial    class = "light"    // costs nothing to remove, such as a filter
	classPane       class = "pane"     // can be closed or cancelled at no cost, such as a menu or an upload
	classDeterminer class = "general"  // marks a title or a noun, as in "Delete your account"
	classFor        class = "for"      // puts a price on any verb, as in "Extend for $5"
	classReserve    class = "step"     // Reserve, which may be the first step or the last
	classRenewal    class = "renewal"  // names a switch that keeps payments going
	classPrivileged class = "rank"     // Owner, Public: more access than most people should have
	classFiller     class = "filler"   // "the", "my", "please"
	classNow        class = "now"
	classTrash      class = "bin"

	// What a page says around a control.
	classIrreversible  class = "grave"  // "cannot be undone"
	classCharge        class = "charge" // "your card will be charged"
	classNoCharge      class = "unpaid" // "you won't be charged yet"
	classPaymentMethod class = "wallet" // "Visa ending 4242"
	classDeclaration   class = "oath"   // "I declare that"
	classWantsAccess   class = "asks"   // "wants access to your account"
	classAreYouSure    class = "sure"
	classQuestion      class = "question" // ends a question that has no question mark
	classAlreadyDone   class = "over"     // "has been deleted"
	classConsent       class = "consent"  // "cookies"

	// The names of fields.
	classQuery                 class = "query"
	classSortOrFilter          class = "arranges"
	classMessage               class = "message"
	classPrivate               class = "private" // prose that goes to nobody, such as notes
	classRetype                class = "retype"  // "type the name to confirm"
	classLogin                 class = "login"   // a new address or number to sign in with
	classRelay                 class = "relay"   // sends mail or events on to an address
	classRole                  class = "role"
	classCard, classAmount     class = "card", "amount"
	classPayee, classRecipient class = "payee", "recipient"

	// Ids and CSS classes.
	classDanger      class = "danger"
	classWidget      class = "widget" // a control with which nothing is lost, such as a search box's cross
	classTrivialArea class = "tray"   // a part of a page in which nothing is lost, such as a cart
)

type phrase struct {
	text  string
	class class
	// mark is '^', '+', '=', '~', '$' or 0.
	mark byte
	stem bool
}

// lexicon indexes the phrases by their first letter.
var lexicon = sync.OnceValue(func() map[rune][]phrase {
	index := map[rune][]phrase{}
	names, _ := fs.Glob(wordFiles, "words/*.txt")
	for _, name := range names {
		content, _ := wordFiles.ReadFile(name)
		for line := range strings.Lines(string(content)) {
			group, list, ok := strings.Cut(strings.TrimSpace(line), ": ")
			if !ok {
				continue
			}
			for _, entry := range text.ParseList(list) {
				p := phrase{text: normalize(entry.Phrase), class: class(group), stem: entry.OpenEnd}
				if strings.ContainsAny(entry.Phrase[:1], "^+=~$") {
					p.mark = entry.Phrase[0]
				}
				first, _ := utf8.DecodeRuneInString(p.text)
				index[first] = append(index[first], p)
			}
		}
	}
	return index
})
