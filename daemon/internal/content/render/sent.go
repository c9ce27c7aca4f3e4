package render

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxSentLines keeps a loop of a thousand writes from filling a reply.
const maxSentLines = 8

// Request writes a method and an address, which is only a path if the page is on the same host.
func Request(method, address, page string) string {
	to, err := url.Parse(address)
	if from, _ := url.Parse(page); err == nil && from != nil && from.Host == to.Host {
		address = to.RequestURI()
	}
	return Clip(Line(method), 20) + " " + Clip(Line(address), 120)
}

// Sent words the writes of a call, and counts those that are the same.
func Sent(sent []protocol.SentRequest, page string) (lines []string) {
	counts := map[string]int{}
	omitted := 0
	for _, each := range sent {
		end := "no answer yet"
		if each.Status != 0 {
			end = fmt.Sprint(each.Status)
		} else if each.Failure != "" {
			end = Line(each.Failure)
		}
		switch line := "Sent: " + Request(each.Method, each.URL, page) + " => " + end; {
		case counts[line] > 0:
			counts[line]++
		case len(lines) < maxSentLines:
			counts[line], lines = 1, append(lines, line)
		default:
			omitted++
		}
	}
	for at, line := range lines {
		if counts[line] > 1 {
			lines[at] += fmt.Sprintf(" (%d times)", counts[line])
		}
	}
	if omitted > 0 {
		lines = append(lines, "Sent: "+Count(omitted, "more request")+".")
	}
	return lines
}

// AddWrites adds what a call sent, and warnings of what it did not, ahead of the long part of its reply.
func AddWrites(result *dispatch.Result, sent []protocol.SentRequest, warnings []string) {
	if len(sent)+len(warnings) == 0 {
		return
	}
	result.Outcome.Sent, result.Outcome.Warnings = sent, append(result.Outcome.Warnings, warnings...)
	lines := append(Sent(sent, result.Outcome.URL), Problems(&protocol.Outcome{Warnings: warnings})...)
	head, detail := result.Text, ""
	if result.Summary != nil && strings.HasPrefix(head, *result.Summary) {
		head, detail = *result.Summary, head[len(*result.Summary):]
	}
	if head == "" && detail != "" {
		detail = "\n" + detail
	}
	head = strings.TrimPrefix(head+"\n"+strings.Join(lines, "\n"), "\n")
	if result.Text = head + detail; result.Summary != nil {
		result.Summary = &head
	}
}
