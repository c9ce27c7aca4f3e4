// Package writes judges a page's request by what it says of itself: its method, its address, a GraphQL operation,
// an SQL statement and the names of its fields. Free text in a body is never evidence.
package writes

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/protocol"
)

// The kinds of effect that only a request can show.
const (
	Overwrite risk.Kind = "overwrite"
	// Change is any write that is neither a read nor known to be hard to undo.
	Change risk.Kind = "write"
)

// Facts are a request, and what is known of the action behind it.
type Facts struct {
	protocol.Write
	// Changed lists the fields that the agent has changed on the page.
	Changed []protocol.ChangedField
	// IsSearch is true when the action was in a search form.
	IsSearch bool
}

// Judgement is what a request is taken to do, and why.
type Judgement struct {
	// Kind is risk.None for a read, and Change for a write that is not known to be hard to undo.
	Kind     risk.Kind
	Evidence []string
	// Method is the one that the server will assume, after any override.
	Method string
	// Details are the statement, the amounts and the recipients. They may hold secrets.
	Details []protocol.ApprovalDetail
	// Fingerprint is the same when the page makes the same request again.
	Fingerprint string
}

// IsGrave is true for a write that is hard to undo.
func (j Judgement) IsGrave() bool { return j.Kind != risk.None && j.Kind != Change }

// Judge weighs a request. It is a write unless something shows it to be a read.
func Judge(facts Facts) Judgement {
	r := parse(facts)
	judged := Judgement{Method: r.method}
	if why := readEvidence(r); why != "" {
		judged.Evidence = []string{why}
		return judged
	}
	sum := 0
	for _, f := range features {
		if found, kind := f.test(r); found != "" {
			sum += f.weight
			judged.Kind = cmp.Or(judged.Kind, kind)
			judged.Evidence = append(judged.Evidence, fmt.Sprintf("%s %.80s (%+d)", f.name, text.Squeeze(found), f.weight))
		}
	}
	if sum < threshold {
		judged.Kind, judged.Evidence = Change, []string{"nothing shows this " + facts.Method + " to be a read"}
	}
	judged.Details, judged.Fingerprint = r.details(), r.fingerprint()
	return judged
}

func (r *request) details() (all []protocol.ApprovalDetail) {
	const most = 8
	add := func(label, value string) {
		if len(all) < most {
			all = append(all, protocol.ApprovalDetail{Label: fmt.Sprintf("%.60s", label), Value: fmt.Sprintf("%.1000s", value)})
		}
	}
	if r.sql.isSQL && !r.sql.onlyReads {
		add("Statement", strings.TrimSpace(r.statement))
	}
	for _, f := range r.fields {
		words := text.NameWords(f.name)
		if f.value == "" || len(words) == 0 {
			continue
		}
		if last := words[len(words)-1]; amounts.has(last) || last != "card" && moneyParts.has(last) || recipients.has(last) || last == "subject" {
			add(f.name, f.value)
		}
	}
	for _, changed := range r.Changed {
		if r.sends(changed) && changed.To != r.statement {
			add(risk.NameOf(changed), changed.To)
		}
	}
	return all
}

// fingerprint leaves out the fields that a page renews for every request.
func (r *request) fingerprint() string {
	renewed := setOf("csrf xsrf token nonce nocache timestamp unlock")
	address, _, _ := strings.Cut(r.Address, "?")
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %q", r.Method, address)
	for _, f := range r.fields {
		if words := text.NameWords(f.name); f.name != "_" && renewed.find(words) == "" {
			_, _ = fmt.Fprintf(hash, "%q%q", f.name, f.value)
		}
	}
	return string(hash.Sum(nil))
}
