package redact

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

// hidden stands in for a credential.
const hidden = "<hidden>"

var (
	// secretParts mark a credential wherever they are in a name, however that is split into words.
	secretParts = text.NewList(`*password*, *passwd*, *passphrase*, *passcode*, *passwort*, *kennwort*, *motdepasse*, *contrasena*, *secret*, *apikey*,
		*accesskey*, *privatekey*, *authorization*, *cookie*, *credential*, *sessionid*, *sessid*, *sessionkey*, *csrf*, *xsrf*, *cardnumber*, *ccnumber*, *cardno*,
		*securitycode*, *verificationcode*, *onetimecode*, *authcode*, *smscode*, *recoverycode*, *backupcode*, *codeverifier*, *samlresponse*, *assertion*`)
	secretWords = text.NewList("pass, pwd, pw, senha, pin, otp, totp, mfa, 2fa, cvv, cvv2, cvc, csc, pan, jwt, auth, bearer, signature")
	// vagueWords name a credential or something ordinary, so the value decides.
	vagueWords = text.NewList("key, code, sig, sid, session, ticket, nonce")
	// pagingWords mark a token that is only a position in a list.
	pagingWords = text.NewList("page, next, continuation, cursor, type")
)

// Each of these has three groups: what comes before the value, the name within that, and the value.
// They work on text, not on a parsed body, because a body may be cut short.
var (
	formField  = text.Regexp(`((?:^|[?&#;])([\w.%\[\]-]+)=)([^&#\s"]+)`)
	jsonString = text.Regexp(`("([^"\\]{1,80})"\s*:\s*\[?\s*")((?:[^"\\]|\\.)+)`)
	jsonNested = text.Regexp(`(\\"([^"\\]{1,80})\\"\s*:\s*\\")([^"\\]+)`)
	jsonNumber = text.Regexp(`("([^"\\]{1,80})"\s*:\s*)(\d+)`)
	formPart   = text.Regexp(`(; name="([^"]+)"\r?\n\r?\n)([^\r\n]+)`)
	xmlElement = text.Regexp(`(<([\w:-]+)>)([^<>]+)</`)
	// previewField is a property of an object as the console prints it.
	previewField = text.Regexp(`([{,] ?([\w$-]+): )([^,{}\[\]]+)`)
	// loggedValue follows its name in a message. It needs a digit, which tells it from the next word of a sentence.
	loggedValue = text.Regexp(`(\b([A-Za-z][\w-]*)(?:: ?| ?= ?| )['"]?)([^\s'",;&<{}:=]*\d[^\s'",;&<{}:]{3,}|[^\s'",;&<{}:=]{5,}\d[^\s'",;&<{}:]*)`)
)

var (
	htmlField   = text.Regexp(`(?i)<(?:input|meta)\s[^<>]*`)
	htmlValue   = text.Regexp(`(?i)(\s(?:value|content)=)("[^"]*"|'[^']*'|\S+)`)
	htmlNames   = text.Regexp(`(?i)\s(?:name|id|type|autocomplete)=["']?([^"'\s]+)`)
	webToken    = text.Regexp(`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)
	bearerToken = text.Regexp(`Bearer [\w.~+/-]*\d[\w.~+/=-]*`)
)

func isCredential(name, value string) bool {
	if decoded, err := url.QueryUnescape(name); err == nil {
		name = decoded
	}
	words := text.NameWords(name)
	joined := strings.Join(words, "")
	switch {
	case value == "true" || value == "false" || strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">"):
		return false
	case secretWords.Matches(words...), secretParts.Matches(joined) && !strings.Contains(joined, "secretar"):
		return true
	case strings.HasSuffix(joined, "token"):
		return !pagingWords.Matches(words...)
	case joined == "code" && len(value) == 6 && strings.Trim(value, "0123456789") == "":
		return true
	}
	return vagueWords.Matches(words...) && len(value) >= 16 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, " +") && !strings.Contains(value, "%20")
}

func maskFields(s string, field *regexp.Regexp, with string) string {
	var out strings.Builder
	written := 0
	for _, at := range field.FindAllStringSubmatchIndex(s, -1) {
		if isCredential(s[at[4]:at[5]], s[at[6]:at[7]]) {
			out.WriteString(s[written:at[6]] + with)
			written = at[7]
		}
	}
	if written == 0 {
		return s
	}
	return out.String() + s[written:]
}

// URL hides the credentials in an address: those before the host, and in the query and the fragment.
func URL(address string) string {
	if before, rest, ok := strings.Cut(address, "://"); ok {
		authority := rest[:strings.IndexAny(rest+"/", "/?#")]
		if at := strings.LastIndexByte(authority, '@'); at >= 0 {
			address = before + "://" + hidden + rest[at:]
		}
	}
	if !strings.Contains(address, "=") {
		return address
	}
	return maskFields(address, formField(), hidden)
}

// Request hides the credentials and card numbers in a request's address, headers and bodies.
func Request(request *protocol.RequestDetail) {
	request.URL = URL(request.URL)
	for _, headers := range []map[string]string{request.RequestHeaders, request.ResponseHeaders} {
		for name, value := range headers {
			switch lower := strings.ToLower(name); {
			case strings.HasPrefix(lower, "access-control-"):
			case isCredential(name, value):
				headers[name] = hidden
			default:
				headers[name] = webToken().ReplaceAllString(URL(value), hidden)
			}
		}
	}
	request.RequestBody, request.ResponseBody = maskBody(request.RequestBody), maskBody(request.ResponseBody)
}

func maskBody(body string) string { return hideCards(maskNamed(body), nil) }

// maskNamed hides the values that their names or their forms mark as credentials.
func maskNamed(body string) string {
	for _, field := range []func() *regexp.Regexp{formField, jsonString, jsonNested, formPart, xmlElement} {
		body = maskFields(body, field(), hidden)
	}
	body = maskNested(body)
	body = htmlField().ReplaceAllStringFunc(body, maskTag)
	body = maskFields(body, jsonNumber(), `"`+hidden+`"`)
	return webToken().ReplaceAllString(body, hidden)
}

// Log hides the credentials in a line of the console, where objects are JSON or {name: value}.
func Log(line string) string {
	line = maskFields(maskFields(line, previewField(), hidden), loggedValue(), hidden)
	return maskNamed(line)
}

// maskTag hides the value in the source of a page's field, if any of the field's names is a credential's.
func maskTag(tag string) string {
	for _, name := range htmlNames().FindAllStringSubmatch(tag, -1) {
		if isCredential(name[1], "") {
			return htmlValue().ReplaceAllString(tag, `${1}"`+hidden+`"`)
		}
	}
	return tag
}

// hideCredentials masks the addresses and the bearer tokens in running text.
func hideCredentials(s string) string {
	if strings.Contains(s, "Bearer ") {
		s = bearerToken().ReplaceAllString(s, "Bearer "+hidden)
	}
	var out strings.Builder
	written := 0
	for at := 0; ; {
		next := strings.IndexAny(s[at:], "=@")
		if next < 0 {
			break
		}
		start := at + strings.LastIndexAny(s[at:at+next], addressEnds) + 1
		at += next
		if length := strings.IndexAny(s[at:], addressEnds); length >= 0 {
			at += length
		} else {
			at = len(s)
		}
		if word := s[start:at]; strings.Contains(word, "?") || strings.Contains(word, "://") {
			if masked := URL(word); masked != word {
				out.WriteString(s[written:start] + masked)
				written = at
			}
		}
	}
	if written == 0 {
		return s
	}
	return out.String() + s[written:]
}

// addressEnds are the characters that set an address off from the text around it.
const addressEnds = " \t\n\"`()\\"
