package sdk

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	texttemplate "text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// functions replace those of Helm that would give each render another result, or whose calls must be seen.
type functions struct {
	seed string
	// calls counts the draws of each kind, so that a new call elsewhere in a chart changes few others.
	calls    map[string]int
	lookedUp bool
}

func newFunctions(seed string) *functions { return &functions{seed: seed, calls: map[string]int{}} }

// now is the time of every render.
var now = time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "1234567890"
)

// refusal is the error of required and of fail.
type refusal string

func (r refusal) Error() string { return "the chart refuses its values" }

func (f *functions) all() texttemplate.FuncMap {
	all := texttemplate.FuncMap{
		"required": required,
		"fail":     func(message string) (string, error) { return "", refusal(message) },
		"lookup": func(_, _, _, _ string) (map[string]any, error) {
			f.lookedUp = true
			return map[string]any{}, nil
		},

		"now":            func() time.Time { return now },
		"ago":            func(any) string { return "0s" },
		"date":           func(layout string, date any) string { return dateInZone(layout, date, "UTC") },
		"htmlDate":       func(date any) string { return dateInZone(time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) string { return dateInZone(time.DateOnly, date, zone) },
		"dateInZone":     dateInZone,
		"date_in_zone":   dateInZone,

		"randAlpha":    func(count int) string { return f.text(letters, count) },
		"randAlphaNum": func(count int) string { return f.text(letters+digits, count) },
		"randAscii":    func(count int) string { return f.text(letters+digits, count) },
		"randNumeric":  func(count int) string { return f.text(digits, count) },
		"randInt":      func(low, high int) int { return low + rand.New(f.draw("int", high-low)).IntN(high-low) },
		"randBytes":    func(count int) string { return base64.StdEncoding.EncodeToString(f.bytes("bytes", count)) },
		"shuffle":      func(text string) string { return text },
		"uuidv4":       f.uuid,
		"bcrypt":       bcrypt,
		"htpasswd":     func(user, password string) string { return user + ":" + bcrypt(password) },
		"encryptAES":   encryptAES,

		"keys":   sortedKeys,
		"values": sortedValues,
	}
	maps.Copy(all, f.certificates())
	return all
}

func required(message string, value any) (any, error) {
	if text, isText := value.(string); value == nil || isText && text == "" {
		return value, refusal(message)
	}
	return value, nil
}

var sprigDateInZone, _ = sprig.GenericFuncMap()["dateInZone"].(func(string, any, string) string)

// dateInZone is Sprig's, which takes the present for anything that is no time.
func dateInZone(layout string, date any, zone string) string {
	switch date.(type) {
	case time.Time, *time.Time, int, int32, int64:
	default:
		date = now
	}
	if zone == "Local" {
		zone = "UTC"
	}
	return sprigDateInZone(layout, date, zone)
}

func (f *functions) draw(kind string, size int) *rand.ChaCha8 {
	kind = fmt.Sprint(kind, " ", size)
	f.calls[kind]++
	return rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, f.seed, kind, " ", f.calls[kind])))
}

func (f *functions) bytes(kind string, count int) []byte {
	data := make([]byte, count)
	// It never fails.
	_, _ = f.draw(kind, count).Read(data)
	return data
}

// text starts with one of the first characters, a small letter or not 0, so that no fault shows by mere chance.
func (f *functions) text(alphabet string, count int) string {
	const harmless = 9
	data := f.bytes(alphabet, max(count, 0))
	for i, b := range data {
		if i == 0 {
			b %= harmless
		}
		data[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(data)
}

func (f *functions) uuid() string {
	b := f.bytes("uuid", 16)
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// bcrypt has the form of a hash. It changes with the password, and holds too little of it to tell which it is.
func bcrypt(password string) string {
	return fmt.Sprintf("$2a$10$%s%02x", strings.Repeat("a", 51), sha256.Sum256([]byte(password))[0])
}

// encryptAES gives what decryptAES takes, with an initialization vector of zeros.
func encryptAES(password, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	key := make([]byte, 32)
	copy(key, password)
	block, err := aes.NewCipher(key)
	if err != nil {
		return "", err
	}
	padding := aes.BlockSize - len(text)%aes.BlockSize
	data := slices.Concat(make([]byte, aes.BlockSize), []byte(text), slices.Repeat([]byte{byte(padding)}, padding))
	vector, content := data[:aes.BlockSize], data[aes.BlockSize:]
	cipher.NewCBCEncrypter(block, vector).CryptBlocks(content, content)
	return base64.StdEncoding.EncodeToString(data), nil
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
