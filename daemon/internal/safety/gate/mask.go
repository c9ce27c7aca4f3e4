package gate

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pillion-mcp/pillion/protocol"
)

// Hidden stands in for a credential.
const Hidden = "<hidden>"

var (
	// secretParts mark a credential anywhere in a name; secretWords only as a word of it.
	secretParts = []string{
		"password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "motdepasse", "contrasena", "secret", "apikey", "accesskey", "privatekey",
		"authorization", "cookie", "credential", "sessionid", "sessid", "sessionkey", "csrf", "xsrf", "cardnumber", "ccnumber", "cardno", "securitycode",
		"verificationcode", "onetimecode", "authcode", "smscode", "recoverycode", "backupcode", "codeverifier", "samlresponse", "assertion",
	}
	secretWords = []string{"pass", "pwd", "pw", "senha", "pin", "otp", "totp", "mfa", "2fa", "cvv", "cvv2", "cvc", "csc", "pan", "jwt", "auth", "bearer", "signature"}
	// vagueWords name a credential or something ordinary, so the value decides.
	vagueWords = []string{"key", "code", "sig", "sid", "session", "ticket", "nonce"}
	// pagingWords mark a token that is only a position in a list.
	pagingWords = []string{"page", "next", "continuation", "cursor", "type"}
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Each of these has three groups: what comes before the value, the name within that, and the value.
// They work on text, not on a parsed body, because a body may be cut short.
var (
	formField  = pattern(`((?:^|[?&#;])([\w.%\[\]-]+)=)([^&#\s"]+)`)
	jsonString = pattern(`("([^"\\]{1,80})"\s*:\s*\[?\s*")((?:[^"\\]|\\.)+)`)
	jsonNested = pattern(`(\\"([^"\\]{1,80})\\"\s*:\s*\\")([^"\\]+)`)
	jsonNumber = pattern(`("([^"\\]{1,80})"\s*:\s*)(\d+)`)
	formPart   = pattern(`(; name="([^"]+)"\r?\n\r?\n)([^\r\n]+)`)
	xmlElement = pattern(`(<([\w:-]+)>)([^<>]+)</`)
)

var (
	htmlField   = pattern(`(?i)<(?:input|meta)\s[^<>]*`)
	htmlValue   = pattern(`(?i)(\s(?:value|content)=)("[^"]*"|'[^']*'|\S+)`)
	htmlNames   = pattern(`(?i)\s(?:name|id|type|autocomplete)=["']?([^"'\s]+)`)
	webToken    = pattern(`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)
	bearerToken = pattern(`Bearer [\w.~+/-]*\d[\w.~+/=-]*`)
)

// wordsOf splits a name such as X-Api-Key, user[newPassword] or card_cvc into lower-case words.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func isCredential(name, value string) bool {
	if decoded, err := url.QueryUnescape(name); err == nil {
		name = decoded
	}
	words := wordsOf(name)
	joined := strings.Join(words, "")
	has := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	switch {
	case value == "true" || value == "false" || strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">"):
		return false
	case has(secretWords), slices.ContainsFunc(secretParts, func(part string) bool { return strings.Contains(joined, part) && !strings.Contains(joined, "secretar") }):
		return true
	case strings.HasSuffix(joined, "token"):
		return !has(pagingWords)
	case joined == "code" && len(value) == 6 && strings.Trim(value, "0123456789") == "":
		return true
	}
	return has(vagueWords) && len(value) >= 16 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, " +") && !strings.Contains(value, "%20")
}

func maskFields(text string, field *regexp.Regexp, with string) string {
	var out strings.Builder
	written := 0
	for _, at := range field.FindAllStringSubmatchIndex(text, -1) {
		if isCredential(text[at[4]:at[5]], text[at[6]:at[7]]) {
			out.WriteString(text[written:at[6]] + with)
			written = at[7]
		}
	}
	if written == 0 {
		return text
	}
	return out.String() + text[written:]
}

// MaskURL hides the credentials in an address: those before the host, and in the query and the fragment.
func MaskURL(address string) string {
	if before, rest, ok := strings.Cut(address, "://"); ok {
		authority := rest[:strings.IndexAny(rest+"/", "/?#")]
		if at := strings.LastIndexByte(authority, '@'); at >= 0 {
			address = before + "://" + Hidden + rest[at:]
		}
	}
	if !strings.Contains(address, "=") {
		return address
	}
	return maskFields(address, formField(), Hidden)
}

// MaskRequest hides the credentials and card numbers in a request's address, headers and bodies.
func MaskRequest(request *protocol.RequestDetail) {
	request.URL = MaskURL(request.URL)
	for _, headers := range []map[string]string{request.RequestHeaders, request.ResponseHeaders} {
		for name, value := range headers {
			switch lower := strings.ToLower(name); {
			case strings.HasPrefix(lower, "access-control-"):
			case isCredential(name, value):
				headers[name] = Hidden
			default:
				headers[name] = webToken().ReplaceAllString(MaskURL(value), Hidden)
			}
		}
	}
	request.RequestBody, request.ResponseBody = maskBody(request.RequestBody), maskBody(request.ResponseBody)
}

func maskBody(body string) string {
	for _, field := range []func() *regexp.Regexp{formField, jsonString, jsonNested, formPart, xmlElement} {
		body = maskFields(body, field(), Hidden)
	}
	body = htmlField().ReplaceAllStringFunc(body, maskTag)
	body = maskFields(body, jsonNumber(), `"`+Hidden+`"`)
	return hideCards(webToken().ReplaceAllString(body, Hidden))
}

// maskTag hides the value in the source of a page's field, if any of the field's names is a credential's.
func maskTag(tag string) string {
	for _, name := range htmlNames().FindAllStringSubmatch(tag, -1) {
		if isCredential(name[1], "") {
			return htmlValue().ReplaceAllString(tag, `${1}"`+Hidden+`"`)
		}
	}
	return tag
}

// hideCredentials masks the addresses and the bearer tokens in running text.
func hideCredentials(text string) string {
	if strings.Contains(text, "Bearer ") {
		text = bearerToken().ReplaceAllString(text, "Bearer "+Hidden)
	}
	var out strings.Builder
	written := 0
	for at := 0; ; {
		next := strings.IndexAny(text[at:], "=@")
		if next < 0 {
			break
		}
		start := at + strings.LastIndexAny(text[at:at+next], addressEnds) + 1
		at += next
		if length := strings.IndexAny(text[at:], addressEnds); length >= 0 {
			at += length
		} else {
			at = len(text)
		}
		if word := text[start:at]; strings.Contains(word, "?") || strings.Contains(word, "://") {
			if masked := MaskURL(word); masked != word {
				out.WriteString(text[written:start] + masked)
				written = at
			}
		}
	}
	if written == 0 {
		return text
	}
	return out.String() + text[written:]
}

// addressEnds are the characters that set an address off from the text around it.
const addressEnds = " \t\n\"`()\\"
