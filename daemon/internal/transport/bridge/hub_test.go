package bridge

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const origin = "chrome-extension://test"

type rig struct {
	*Hub
	t    *testing.T
	url  string
	stop func()
	left chan struct{}
}

type memoryKeys struct{ sync.Map }

func (k *memoryKeys) Key(id string) (string, error) {
	if key, ok := k.Load(id); ok {
		return key.(string), nil
	}
	return "", fmt.Errorf("not paired")
}

func (k *memoryKeys) SetKey(id, key string) error {
	k.Store(id, key)
	return nil
}

func newRig(t *testing.T, folder string) *rig {
	ctx, stop := context.WithCancel(t.Context())
	bus := &dispatch.Bus{}
	r := &rig{t: t, stop: stop, left: make(chan struct{}, 9)}
	r.Hub = NewHub(ctx, Options{Port: 1, Origin: origin, ProfilesFile: filepath.Join(folder, "profiles.json"), Bus: bus, Keys: &memoryKeys{}})
	r.reconnectGrace = 0
	bus.On(dispatch.EventBrowserCrashed, func(dispatch.Event) { r.left <- struct{}{} })
	var serving sync.WaitGroup
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		serving.Add(1)
		defer serving.Done()
		r.ServeHTTP(w, request)
	}))
	t.Cleanup(func() {
		server.Close()
		serving.Wait()
	})
	r.url = "ws" + strings.TrimPrefix(server.URL, "http")
	return r
}

func (r *rig) dial(origin string) (*link, error) {
	conn, response, err := websocket.DefaultDialer.Dial(r.url, http.Header{"Origin": {origin}})
	if response != nil {
		_ = response.Body.Close()
	}
	if err != nil {
		return nil, err
	}
	r.t.Cleanup(func() { _ = conn.Close() })
	return newLink(conn), nil
}

// greet plays the extension, and returns its end of the link with the daemon's first message.
func (r *rig) greet(id string, change func(*protocol.Hello)) (*link, protocol.Message) {
	r.t.Helper()
	end, err := r.dial(origin)
	if err != nil {
		r.t.Fatal(err)
	}
	hello := protocol.Hello{Protocol: protocol.Version, Proof: r.Ticket().ExtensionProof, ProfileID: id, Browser: "Chrome", Build: "b"}
	if change != nil {
		change(&hello)
	}
	end.Notify(protocol.NoticeHello, hello)
	first, _ := end.read(time.Minute)
	return end, first
}

// prove plays a paired extension, and returns the daemon's last word and the key that a code would turn into.
func (r *rig) prove(kind, key string) (answer json.RawMessage, derived string) {
	end, first := r.greet("a", func(hello *protocol.Hello) { hello.Key, hello.Nonce = kind, "n" })
	defer func() { _ = end.conn.Close() }()
	var challenge protocol.Challenge
	if first.Method != protocol.NoticeChallenge || json.Unmarshal(first.Data, &challenge) != nil {
		return first.Data, ""
	}
	sign := func(purpose string) string {
		mac := hmac.New(sha256.New, []byte(key))
		fmt.Fprintf(mac, "%s\n1\na\nn\n%s", purpose, challenge.Nonce)
		return hex.EncodeToString(mac.Sum(nil))
	}
	end.Notify(protocol.NoticeProof, sign("extension"))
	welcome, _ := end.read(time.Minute)
	return welcome.Data, sign("key")
}

func (r *rig) pick(profile string) string {
	found, err := r.Pick(r.t.Context(), profile)
	if err != nil {
		return err.Error()
	}
	return "picked " + found.ID()
}

func contains[Text ~string | ~[]byte](t *testing.T, got Text, want string) {
	t.Helper()
	if !strings.Contains(string(got), want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

func TestOnlyAFreshTicketFromTheExtensionGetsIn(t *testing.T) {
	r := newRig(t, t.TempDir())
	for _, foreign := range []string{"", "https://example.com"} {
		if _, err := r.dial(foreign); err == nil {
			t.Errorf("the origin %q got in", foreign)
		}
	}
	ticket := r.Ticket()
	use := func(hello *protocol.Hello) { hello.Proof = ticket.ExtensionProof }
	_, welcome := r.greet("a", use)
	contains(t, welcome.Data, ticket.DaemonProof)
	_, welcome = r.greet("b", use)
	contains(t, welcome.Data, "used or too old")
}

func TestAThrowawaysDaemonLetsNoOtherBrowserIn(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.options.OnlyKey = "the throwaway's"
	_, welcome := r.greet("with a ticket", nil)
	contains(t, welcome.Data, "only its own throwaway browser")

	_, code, _ := strings.Cut(r.PairingCode(), "-")
	_ = r.options.Keys.SetKey("a", "stored earlier")
	for _, c := range []struct{ kind, key, want string }{
		{protocol.KeyFromCode, strings.ReplaceAll(code, "-", ""), "does not match"},
		{"stored", "stored earlier", "does not match"},
		{"stored", r.options.OnlyKey, `"profile":"Chrome"`},
	} {
		answer, _ := r.prove(c.kind, c.key)
		contains(t, answer, c.want)
	}
}

func TestAFailedSetupIsToldInPlaceOfTheFolderToLoad(t *testing.T) {
	r := newRig(t, t.TempDir())
	contains(t, r.pick(""), "Load unpacked")
	r.options.InstallProblem = fmt.Errorf("run it in a terminal")
	contains(t, r.pick(""), "Tell the user: run it in a terminal")
}

func TestAMismatchNamesTheSideToUpdate(t *testing.T) {
	r := newRig(t, t.TempDir())
	for ahead, side := range map[int]string{-1: "Update the extension", 1: "Update the pillion program"} {
		_, welcome := r.greet("a", func(hello *protocol.Hello) { hello.Protocol += ahead })
		contains(t, welcome.Data, side)
		contains(t, r.pick(""), side)
	}
}

func TestProfilesKeepTheirNamesAndNeverStandInForEachOther(t *testing.T) {
	folder := t.TempDir()
	r := newRig(t, folder)
	r.greet("a", nil)
	r.greet("b", nil)
	contains(t, r.pick(""), `"Chrome", "Chrome 2"`)
	contains(t, fmt.Sprint(r.Rename("a", "chrome 2")), "another connected profile")
	contains(t, fmt.Sprint(r.Rename("a", "\x1b")), "printable")
	contains(t, fmt.Sprint(r.Rename("b", "  Work ")), "<nil>")
	r.stop()

	r = newRig(t, folder)
	r.greet("b", nil)
	contains(t, r.pick("WORK"), "picked b")
	contains(t, r.pick("a"), `"Chrome" is not connected`)

	// The other was there before the restart, so the first one back is not yet the only one.
	r.reconnectGrace = time.Minute
	picked := make(chan string)
	go func() { picked <- r.pick("") }()
	r.greet("a", nil)
	contains(t, <-picked, "Several")
}

func TestACopiedProfileDoesNotDisplaceTheOriginal(t *testing.T) {
	r := newRig(t, t.TempDir())
	original, _ := r.greet("a", nil)
	go func() { _, _ = original.read(time.Minute) }() // Reading answers pings.
	_, first := r.greet("a", nil)
	contains(t, first.Method, protocol.NoticeTwin)
}

func TestARequestSaysWhetherItWasSent(t *testing.T) {
	r := newRig(t, t.TempDir())
	end, _ := r.greet("a", nil)
	found, _ := r.Pick(t.Context(), "")
	ask := func(ctx context.Context, in any, meanwhile func(protocol.Message)) protocol.Code {
		if meanwhile != nil {
			go func() {
				request, _ := end.read(time.Minute)
				meanwhile(request)
			}()
		}
		return protocol.CodeOf(found.Request(ctx, "click", nil, in, nil))
	}
	contains(t, ask(t.Context(), nil, func(request protocol.Message) {
		_ = end.conn.WriteJSON(protocol.Message{ID: request.ID, Error: protocol.Errorf(protocol.CodeCovered, "no")})
	}), "covered")
	contains(t, ask(t.Context(), make([]byte, protocol.MaxMessageBytes*3/4), nil), "bad_argument")

	ctx, cancel := context.WithCancel(t.Context())
	contains(t, ask(ctx, nil, func(protocol.Message) { cancel() }), "outcome_unknown")
	notice, _ := end.read(time.Minute)
	contains(t, notice.Method, protocol.NoticeCancel)

	contains(t, ask(t.Context(), nil, func(protocol.Message) { _ = end.conn.Close() }), "outcome_unknown")
	contains(t, ask(t.Context(), nil, nil), "no_browser")
}

func TestASilentBrowserIsDropped(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.heartbeat = 10 * time.Millisecond
	r.greet("a", nil)
	<-r.left
	contains(t, r.pick(""), "No browser is connected")
}

func TestPairingNeedsTheCodeOnceAndTheKeyAfterwards(t *testing.T) {
	r := newRig(t, t.TempDir())
	code := strings.ReplaceAll(strings.TrimPrefix(r.PairingCode(), "1-"), "-", "")
	answer, _ := r.prove(protocol.KeyFromCode, "guess")
	contains(t, answer, "does not match")
	answer, key := r.prove(protocol.KeyFromCode, code)
	contains(t, answer, `"profile":"Chrome"`)
	answer, _ = r.prove(protocol.KeyFromCode, code)
	contains(t, answer, "used or too old")
	answer, _ = r.prove("stored", code)
	contains(t, answer, "does not match")
	answer, _ = r.prove("stored", key)
	contains(t, answer, `"profile":"Chrome"`)
}
