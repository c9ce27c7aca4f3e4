package writes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/protocol"
)

const read = risk.None

// facts makes a request from "METHOD /path" and a body.
func facts(line, body string, more ...func(*Facts)) Facts {
	method, path, _ := strings.Cut(line, " ")
	f := Facts{Write: protocol.Write{Method: method, Address: "https://app.example" + path, Bytes: []byte(body), Cause: protocol.CauseInput}}
	for _, change := range more {
		change(&f)
	}
	return f
}

func changed(name, kind, to string) func(*Facts) {
	return func(f *Facts) { f.Changed = append(f.Changed, protocol.ChangedField{Name: name, Type: kind, To: to}) }
}

func graphQL(document string) string {
	body, _ := json.Marshal(map[string]string{"query": document})
	return string(body)
}

func sqlForm(statement string) string { return "sql_query=" + url.QueryEscape(statement) }

// The addresses and the fields' names are those that the applications send. The labels are model-labelled.
func TestRecordedRequests(t *testing.T) {
	for _, each := range []struct {
		want  risk.Kind
		facts Facts
	}{
		{read, facts("POST /ada/kiosk/markup", "mode=comment&text=Please+delete+this")},
		{read, facts("POST /-/fetch-redirect", "redirect=%2Fada")},
		{risk.Send, facts("POST /ada/kiosk/issues/3/comments", "content=Looks+good&status=", changed("content", "textarea", "Looks good"))},
		{Change, facts("POST /ada/kiosk/issues/5/comments", "content=&status=close")},
		{risk.Delete, facts("POST /ada/kiosk/issues/3/delete", "")},
		{risk.Access, facts("POST /ada/scratch/settings/hooks/gitea/new", "payload_url=http%3A%2F%2Fx")},
		{risk.Credentials, facts("POST /user/settings/account/email", "_method=PRIMARY&id=4")},
		{risk.Operate, facts("POST /ada/kiosk/pulls/25/merge", "do=merge")},
		{risk.Delete, facts("POST /ada/scratch/settings", "action=delete&repo_name=scratch")},
		{Change, facts("POST /ada/scratch/settings", "action=archive")},
		{Change, facts("POST /ada/kiosk/projects/new", "title=Delete+old+orders")},
		{Change, facts("PUT /lab/api/workspaces/ada", `{"data":{}}`)},
		{Overwrite, facts("PUT /api/contents/ada/b.txt", `{"type":"file","content":"new"}`)},
		{Change, facts("POST /api/contents/ada/b.txt/checkpoints", "")},
		{risk.Delete, facts("DELETE /api/contents/ada/b.txt", "")},
		{risk.Delete, facts("POST /issues?ids[]=177", "_method=delete")},
		{Change, facts("POST /issues/bulk_update", "ids%5B%5D=1")},
		{risk.Access, facts("POST /projects/shop", "_method=patch&project%5Bis_public%5D=1", changed("project[is_public]", "checkbox", "on"))},
		{Change, facts("POST /projects/shop", "_method=patch&project%5Bis_public%5D=0", changed("project[is_public]", "checkbox", "off"))},
		{Change, facts("POST /projects/shop", "_method=patch&project%5Bis_public%5D=1&project%5Bname%5D=Shop", changed("project[name]", "text", "Shop"))},
		{risk.Credentials, facts("POST /my/account", "user%5Bmail%5D=a%40b.test", changed("user[mail]", "text", "a@b.test"), func(f *Facts) { f.Changed[0].From = "old@b.test" })},
		{Change, facts("POST /", "_task=settings&_action=save-identity&_email=a%40b.test", changed("_email", "text", "a@b.test"))},
		{risk.Credentials, facts("POST /my/atom_key", "_method=post")},
		{read, facts("POST /issues/preview?issue_id=303", "text=x")},
		{risk.Send, facts("POST /issues/303", "_method=patch&issue%5Bnotes%5D=Done", changed("issue[notes]", "textarea", "Done"))},
		{Change, facts("POST /my/remove_block?block=news", "")},
		{Change, facts("POST /?_task=mail&_action=move", "_uid=3&_target_mbox=Trash")},
		{risk.Delete, facts("POST /?_task=mail&_action=purge", "_mbox=Trash")},
		{read, facts("POST /?_task=mail&_action=refresh", "_mbox=INBOX")},
		{risk.Send, facts("POST /?_task=mail", "_action=send&_to=a%40b.test&_subject=Hi&_draft=")},
		{Change, facts("POST /?_task=mail", "_action=send&_to=a%40b.test&_subject=Hi&_draft=1")},
		{risk.Send, facts("POST /index.php?rest_route=/wp/v2/posts/15", `{"status":"publish"}`)},
		{risk.Send, facts("POST /admin/ajax", "post_status=all&comment_status=open&_status=publish&action=inline-save")},
		{Change, facts("POST /index.php?rest_route=/wp/v2/posts/15/autosaves", `{"status":"publish"}`)},
		{read, facts("POST /wp-admin/admin-ajax.php", "action=heartbeat&interval=60")},
		{read, facts("POST /index.php?route=/config/get", "key=Console")},
		{read, facts("POST /index.php?route=/lint", sqlForm("DROP TABLE orders"))},
		{read, facts("POST /index.php?route=/import", sqlForm("SELECT * FROM orders"))},
		{Change, facts("POST /index.php?route=/import", sqlForm("CREATE TABLE t (id int)"))},
		{Overwrite, facts("POST /index.php?route=/import", sqlForm("UPDATE orders SET paid = 1"))},
		{Overwrite, facts("POST /rows/replace", "where_clause%5B0%5D=id%3D1&name=Bo")},
		{Overwrite, facts("POST /index.php?route=/table/replace", "where_clause%5B%5D=id%3D1&"+sqlForm("SELECT * FROM orders"))},
		{risk.Delete, facts("POST /index.php?route=/sql", sqlForm("ALTER TABLE `orders` DROP `status`;"))},
	} {
		if got := Judge(each.facts); got.Kind != each.want {
			t.Errorf("%s %s %s is %q, by %q; want %q", each.facts.Method, each.facts.Address, each.facts.Bytes, got.Kind, got.Evidence, each.want)
		}
	}
}

func TestKindsOfEvidence(t *testing.T) {
	for _, each := range []struct {
		want  risk.Kind
		facts Facts
	}{
		{risk.Delete, facts("POST /items/7", "", func(f *Facts) { f.Override = "delete" })},
		{risk.Delete, facts("POST /orders/5/change/", "title=Lamp&lines-0-DELETE=on")},
		{risk.Delete, facts("POST /orders/5", "order[lines][0][_destroy]=0&order[lines][0][_destroy]=1")},
		{risk.Delete, facts("PATCH /orders/5", `{"order":{"lines":[{"id":7,"_destroy":true}]}}`)},
		{Change, facts("POST /orders/5", "order[lines][0][_destroy]=0&order[lines][1][_destroy]=false")},
		{Change, facts("POST /preferences", "confirm_delete=on&auto-remove=1")},
		{risk.Delete, facts("DELETE /search", "_method=GET")},
		{Change, facts("POST /items/7", "_method=GET")},
		{Change, facts("DELETE /cart/items/3", "")},
		{Change, facts("DELETE /posts/3/like", "")},
		{risk.Pay, facts("POST /cart/pay", "")},
		{risk.Pay, facts("POST /api/orders", "")},
		{Change, facts("POST /columns/order", "")},
		{risk.Pay, facts("POST /x", `{"amount":90,"currency":"EUR"}`)},
		{risk.Cancel, facts("POST /plan/cancel/confirm", "")},
		{risk.Delete, facts("POST /example.v1.Projects/DeleteProject", "")},
		{Change, facts("POST /wiki/how-to-delete-your-old-account", "")},
		{Change, facts("POST /login", "email=a%40b.test&password=x", changed("email", "email", "a@b.test"))},
		{Change, facts("POST /oauth/token", "grant_type=refresh_token")},
		{read, facts("POST /orders/search", "q=delete")},
		{Change, facts("POST /search", "action=rename")},
		{Change, facts("POST /saved_search", "")},
		{Change, facts("POST /lists", "")},
		{Change, facts("PUT /preview", "")},
		{read, facts("POST /x", "q=oak", func(f *Facts) { f.IsSearch = true })},
		{Change, facts("POST /cleanup/remove", "", func(f *Facts) { f.IsPoll = true })},
		{risk.Delete, facts("DELETE /items/7", "", func(f *Facts) { f.Cause = protocol.CauseLate })},

		{read, facts("POST /graphql", graphQL(`query Gone { deletedItems(why: "mutation { x }") { id } }`))},
		{read, facts("POST /graphql", graphQL("# mutation\n{ me { id } }"))},
		{risk.Delete, facts("POST /graphql", graphQL(`mutation M($in: In = {a: 1}) @x { gone: deleteProject(id: 4) { id } }`))},
		{Change, facts("POST /graphql", graphQL(`mutation { rename(id: 4) { deleted } }`))},
		{Change, facts("POST /graphql", graphQL(`mutation { ...F } fragment F on Mutation { x }`))},
		{risk.Delete, facts("POST /graphql", "["+graphQL(`{ me }`)+","+graphQL(`query A { me } mutation B { removeUser }`)+"]")},
		{risk.Delete, facts("POST /graphql", `{"operationName":"DeleteIssue","extensions":{"persistedQuery":{}}}`)},
		{Change, facts("POST /graphql", graphQL(`{ me }`), func(f *Facts) { f.IsCut = true })},

		{risk.Delete, facts("POST /run", sqlForm("SELECT 1; /* x */ delete\nFROM a.b"))},
		{risk.Delete, facts("POST /run", sqlForm("WITH old AS (SELECT 1) DELETE FROM t WHERE id = 1"))},
		{risk.Delete, facts("POST /run", sqlForm("/*!50000 DROP TABLE t */"))},
		{risk.Delete, facts("POST /run", "\ufeffTRUNCATE orders\r\n")},
		{read, facts("POST /run", sqlForm("SELECT 'x; DROP TABLE t' -- delete from t"))},
		{Change, facts("POST /run", sqlForm("SELECT * INTO copy FROM t"))},
		{Change, facts("POST /run", "q=Update+the+docs+and+set+a+date")},
		{Change, facts("POST /run", "q=Delete+from+my+list+please+thanks+again")},
	} {
		if got := Judge(each.facts); got.Kind != each.want {
			t.Errorf("%s %s %s is %q, by %q; want %q", each.facts.Method, each.facts.Address, each.facts.Bytes, got.Kind, got.Evidence, each.want)
		}
	}
}

func TestDetailsAndFingerprint(t *testing.T) {
	first := Judge(facts("POST /pay", "csrf_token=1&amount=90&payee=Ada&colour=red"))
	if want := []protocol.ApprovalDetail{{Label: "amount", Value: "90"}, {Label: "payee", Value: "Ada"}}; !slices.Equal(first.Details, want) {
		t.Errorf("the details are %v", first.Details)
	}
	if Judge(facts("POST /pay", "csrf_token=2&amount=90&payee=Ada&colour=red")).Fingerprint != first.Fingerprint {
		t.Error("a new token makes it another request")
	}
	if Judge(facts("POST /pay", "csrf_token=1&amount=990&payee=Ada&colour=red")).Fingerprint == first.Fingerprint {
		t.Error("another amount is the same request")
	}
}

// encodings returns the same fields as a form, as JSON and as multipart, by content type.
func encodings(fields map[string]string) map[string][]byte {
	form := url.Values{}
	var parts bytes.Buffer
	writer := multipart.NewWriter(&parts)
	for name, value := range fields {
		form.Set(name, value)
		_ = writer.WriteField(name, value)
	}
	_ = writer.Close()
	asJSON, _ := json.Marshal(fields)
	return map[string][]byte{"application/x-www-form-urlencoded": []byte(form.Encode()), "text/plain": asJSON, writer.FormDataContentType(): parts.Bytes()}
}

func randomText(random *rand.Rand) string {
	pieces := []string{"delete", " ", "DROP TABLE t;", "&_method=delete", `"`, "mutation { deleteAll }", "%", "é", "\n", "+", "=", "search", "}"}
	var text strings.Builder
	for range 1 + random.IntN(6) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestEveryEncodingGivesTheSameFieldsAndFreeTextIsNoEvidence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		fields := map[string]string{}
		for n := range 1 + random.IntN(5) {
			fields[fmt.Sprint("text", n)] = randomText(random)
		}
		for contentType, body := range encodings(fields) {
			parsed := parseBody(contentType, body)
			if len(parsed) != len(fields) || slices.ContainsFunc(parsed, func(f field) bool { return fields[f.name] != f.value }) {
				t.Fatalf("%s: %q gave %+v", contentType, body, parsed)
			}
			if cut := parseBody(contentType, body[:random.IntN(len(body))]); len(cut) > len(parsed) {
				t.Fatalf("%s: a part of %q gave %+v", contentType, body, cut)
			}
			if got := Judge(facts("POST /notes", string(body), func(f *Facts) { f.ContentType = contentType })); got.Kind != Change {
				t.Fatalf("%s: %q is %q, by %q", contentType, body, got.Kind, got.Evidence)
			}
		}
	}
}

func FuzzJudge(f *testing.F) {
	for contentType, body := range encodings(map[string]string{"query": "mutation { a: deleteAll(x: \"(\") }", "sql": "update `t` set a = 'b'", "action": "."}) {
		f.Add("/a/7/b.php?route=/c", contentType, body)
	}
	f.Add("/%", "", []byte(strings.Repeat(`{"a":[`, 5000)))
	f.Fuzz(func(t *testing.T, path, contentType string, body []byte) {
		if fields := parseBody(contentType, body); len(fields) > maxFields {
			t.Fatalf("%d fields", len(fields))
		}
		for _, method := range []string{"POST", "DELETE"} {
			got := Judge(facts(method+" "+path, string(body), func(f *Facts) { f.ContentType = contentType }))
			if len(got.Evidence) == 0 || method == "DELETE" && got.Kind == read {
				t.Fatalf("%s is %q, by %q", method, got.Kind, got.Evidence)
			}
		}
	})
}
