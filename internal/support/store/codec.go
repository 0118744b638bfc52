package store

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/knvet/knvet/internal/support/memo"
)

// Digest is the SHA-256 of some content.
type Digest [sha256.Size]byte

// Sum returns the digest of bytes.
func Sum(data []byte) Digest { return sha256.Sum256(data) }

// DigestOf returns the digest of plain data, to stand for it in many recipes.
func DigestOf[T any](value T) Digest {
	checkedInputs.Get(reflect.TypeFor[T](), func() bool {
		requirePlainInput[T]()
		return true
	})
	return digestOf(Digest{}, value)
}

var checkedInputs memo.Map[reflect.Type, bool]

// digestOf returns the digest of a value together with the key that it follows.
func digestOf[T any](previous Digest, value T) (digest Digest) {
	hash := sha256.New()
	hash.Write(previous[:])
	encode(value, func(data []byte) { hash.Write(data) })
	hash.Sum(digest[:0])
	return digest
}

type modes struct {
	encoder cbor.UserBufferEncMode
	decoder cbor.DecMode
}

// codec encodes equal values alike, and keeps the bytes of strings that are not UTF-8.
var codec = sync.OnceValue(func() modes {
	encoding := cbor.EncOptions{Sort: cbor.SortBytewiseLexical, String: cbor.StringToByteString}
	decoding := cbor.DecOptions{
		ByteStringToString: cbor.ByteStringToStringAllowed,
		MaxArrayElements:   math.MaxInt32, MaxMapPairs: math.MaxInt32,
	}
	return modes{must(encoding.UserBufferEncMode()), must(decoding.DecMode())}
})

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// encode calls use with the encoding of a value, which is valid until that returns.
func encode(value any, use func([]byte)) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if err := codec().encoder.MarshalToBuffer(value, buffer); err != nil {
		panic(err)
	}
	use(buffer.Bytes())
}

// plainTypes checks that types are plain data, of which the encoding loses nothing.
type plainTypes struct {
	// isInput allows a field with the tag cbor:"-": content whose digest stands in another field,
	// or something that does not bear on the result.
	isInput bool
	seen    []reflect.Type
}

func requirePlainInput[T any]()  { (&plainTypes{isInput: true}).require(reflect.TypeFor[T]()) }
func requirePlainResult[T any]() { (&plainTypes{}).require(reflect.TypeFor[T]()) }

func (p *plainTypes) require(t reflect.Type) {
	if slices.Contains(p.seen, t) {
		return
	}
	p.seen = append(p.seen, t)
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.Interface, reflect.UnsafePointer:
		panic(fmt.Sprintf("store: %s is not plain data", t))
	case reflect.Map:
		p.require(t.Key())
		p.require(t.Elem())
	case reflect.Array, reflect.Slice, reflect.Pointer:
		p.require(t.Elem())
	case reflect.Struct:
		p.requireFields(t, t)
	}
}

// requireFields checks the fields of t, which is outer or is embedded in it.
func (p *plainTypes) requireFields(outer, t reflect.Type) {
	for field := range t.Fields() {
		visible, _ := outer.FieldByName(field.Name)
		isHidden := visible.Type != field.Type || visible.Offset != field.Offset
		switch {
		case p.isInput && field.Tag.Get("cbor") == "-":
		case field.Anonymous && field.Type.Kind() == reflect.Struct:
			p.requireFields(outer, field.Type)
		case !field.IsExported(), isHidden, field.Tag.Get("cbor") == "-", field.Tag.Get("json") == "-":
			panic(fmt.Sprintf("store: the field %s of %s would be lost", field.Name, outer))
		default:
			p.require(field.Type)
		}
	}
}
