package writes

import (
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
)

// These are the words of addresses and of fields' names, which are English whatever the page's language.

type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// has also finds a word's plural.
func (s wordSet) has(word string) bool { return s[word] || s[strings.TrimSuffix(word, "s")] }

func (s wordSet) find(words []string) string {
	if at := slices.IndexFunc(words, s.has); at >= 0 {
		return words[at]
	}
	return ""
}

type wordKinds []struct {
	kind  risk.Kind
	words wordSet
}

func (all wordKinds) find(words ...string) (string, risk.Kind) {
	for _, each := range all {
		if word := each.words.find(words); word != "" {
			return word, each.kind
		}
	}
	return "", risk.None
}

var (
	// graveVerbs name an effect that is hard to undo.
	graveVerbs = wordKinds{
		{risk.Delete, setOf("delete del destroy erase purge wipe expunge truncate drop remove")},
		{risk.Cancel, setOf("cancel unsubscribe terminate deactivate")},
		{risk.Pay, setOf("pay purchase buy refund donate")},
		{risk.Transfer, setOf("transfer withdraw")},
		{risk.Send, setOf("send publish reply broadcast")},
		{risk.Access, setOf("invite grant revoke")},
		{risk.Operate, setOf("merge deploy reboot shutdown rollback")},
	}
	// graveObjects are things whose making or changing is hard to undo.
	graveObjects = wordKinds{
		{risk.Pay, setOf("order payment charge booking reservation bid donation trade")},
		{risk.Transfer, setOf("withdrawal payout payee beneficiary")},
		{risk.Access, setOf("webhook hook invitation collaborator member membership permission acl")},
		{risk.Operate, setOf("deployment")},
	}
	// messages are things that other people get to read.
	messages = setOf("comment message replie review tweet answer")
	// credentials are grave only in an account's settings: signing in and renewing a session use the same words.
	credentials = setOf("password passwd key token secret email mail 2fa mfa totp otp passkey credential")
	settings    = setOf("account setting profile my me security admin preference")
	renewals    = setOf("reset rotate regenerate change generate")
	signIn      = setOf("login logon signin auth oauth sso sudo")
	// overwrites name a change to stored data that leaves no copy.
	overwrites = setOf("replace overwrite")
	// trivialObjects are put back with one click, or are the page's own bookkeeping.
	trivialObjects = setOf("cart basket wishlist star like favorite favourite bookmark watch watcher follow reaction vote pin label tag " +
		"filter draft autosave widget block layout workspace notification session lock presence typing cookie consent cache recent")

	// readVerbs lead the name of a call that changes nothing.
	readVerbs = setOf("get list search find lookup query fetch load show view browse count filter suggest autocomplete typeahead " +
		"preview render markup markdown validate lint export download refresh poll heartbeat ping keepalive results suggestions navigation redirect")
	// telemetry names where a page reports on its own use.
	telemetry = setOf("collect analytic telemetry metric beacon track tracking rum vital csp")
	// writeVerbs keep a call from counting as a read, whatever else its name says.
	writeVerbs = setOf("save saved create add new update edit set put insert upload import move mark apply submit store replace reset clear")
	// nounsToo are the read verbs that are also the names of things which can be made: POST /lists.
	nounsToo = setOf("list view filter")

	// commandFields carry the verb in requests such as POST /index.php?action=delete.
	commandFields = setOf("action do op cmd command act task method operation intent route")
	// statementFields are where a console sends its SQL.
	statementFields = setOf("sql query q statement stmt")
	// freeText names the fields that hold a message.
	freeText   = setOf("comment note reply message")
	visibility = setOf("public private visibility")
	amounts    = setOf("amount total price sum")
	moneyParts = setOf("currency iban card payee recipient beneficiary")
	recipients = setOf("to cc bcc recipient")
)
