package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxJSONValues limits the values in a JSON document. It allows 50 for each node of the largest task.
const maxJSONValues = 100_000

// jsonDecoder is a decoder that counts the values which it has read.
type jsonDecoder struct {
	*json.Decoder
	values int
}

// ReadJSON parses a JSON document, and returns its top value, which messages call by a label. A problem in
// the document has a field in place of a file and a line.
func (r *Report) ReadJSON(label string, written []byte) Value {
	root := &node{}
	top := Value{report: r, label: label, node: root, nearest: root}

	switch {
	case !utf8.Valid(written) || bytes.HasPrefix(written, []byte("\ufeff")):
		top.Failf("%s is not valid JSON; write it in UTF-8, with no byte order mark", label)
	case !json.Valid(written):
		err := json.Unmarshal(written, new(json.RawMessage))
		if strings.Contains(err.Error(), "exceeded max depth") { // the package's own limit, far past maxDepth
			top.Failf(tooDeep, maxDepth)
		} else if syntax, is := errors.AsType[*json.SyntaxError](err); is {
			err = fmt.Errorf("%w, at byte %d", err, syntax.Offset)
		}
		top.Failf("%s is not valid JSON: %v; check the brackets, commas and double quotes", label, err)
	default:
		decoder := &jsonDecoder{Decoder: json.NewDecoder(bytes.NewReader(written))}
		decoder.UseNumber()
		top.decode(decoder, 0)
	}
	return top
}

// decode fills the value's node from the next tokens of a document, whose syntax has been checked.
func (v Value) decode(decoder *jsonDecoder, depth int) {
	n := v.node
	next, _ := decoder.Token()
	switch next := next.(type) {
	case string:
		n.shape, n.text = scalar, next
	case bool:
		n.shape, n.text, n.unquoted = scalar, strconv.FormatBool(next), true
	case json.Number:
		n.shape, n.text, n.unquoted = scalar, string(next), true
		if _, err := next.Float64(); err != nil {
			v.Failf("the number %.60s is too large; if it is a code, put it in quotes", next)
		}
	case json.Delim:
		n.shape = list
		if next == '{' {
			n.shape = mapping
		}
		v.decodeItems(decoder, depth)
	}
}

// decodeItems reads the rest of a list or a mapping, with its closing bracket.
func (v Value) decodeItems(decoder *jsonDecoder, depth int) {
	if depth == maxDepth {
		v.Failf(tooDeep, maxDepth)
	}
	n, taken := v.node, map[string]bool{}
	for !v.Failed() && decoder.More() {
		decoder.values++
		if decoder.values > maxJSONValues {
			v.Failf("there are more than %d values, which is the limit; send fewer", maxJSONValues)
		}
		item := &node{parent: n}
		n.items = append(n.items, item)
		if n.shape == mapping {
			key := &node{parent: n}
			v.child(key, "").decode(decoder, depth)
			key.text = norm.NFC.String(key.text)
			n.keys = append(n.keys, key)
			if taken[key.text] {
				v.child(key, "").Failf("%.60q is given twice; remove one of them", key.text)
			}
			taken[key.text] = true
		}
		v.child(item, "").decode(decoder, depth+1)
	}
	_, _ = decoder.Token()
}

// field returns the path of the value in a JSON document, as in task.sequence[1].goto.
func (v Value) field() string {
	if v.nearest == nil {
		return ""
	}
	if v.absent == "" {
		return v.nearest.field()
	}
	return joinField(v.nearest.field(), v.absent)
}

func (n *node) field() string {
	above := n.parent
	if above == nil {
		return ""
	}
	i := max(slices.Index(above.items, n), slices.Index(above.keys, n))
	if above.shape == list {
		return fmt.Sprintf("%s[%d]", above.field(), i)
	}
	return joinField(above.field(), fmt.Sprintf("%.*s", maxNameLength, above.keys[i].text))
}

func joinField(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// Without returns a mapping that lacks some keys.
func (v Value) Without(keys ...string) Value {
	if v.shape() != mapping {
		return v
	}
	rest := &node{position: v.node.position, shape: mapping, parent: v.node.parent}
	for i, key := range v.node.keys {
		if !slices.Contains(keys, key.text) {
			rest.keys, rest.items = append(rest.keys, key), append(rest.items, v.node.items[i])
		}
	}
	v.node = rest
	return v
}

// WithText returns a mapping whose first key has a text, in place of any value that the key had.
func (v Value) WithText(key, text string) Value {
	v = v.Without(key)
	if v.shape() == mapping {
		v.node.keys = slices.Insert(v.node.keys, 0, &node{shape: scalar, text: key})
		v.node.items = slices.Insert(v.node.items, 0, &node{shape: scalar, text: text})
	}
	return v
}

// JSON returns the value as a document from which ReadJSON gives the same texts in the same order. Whatever
// lies under dataKey gives the same Data instead. It fails if the document is over limit bytes.
func (v Value) JSON(dataKey string, limit int) []byte {
	if !v.Given() {
		return nil
	}
	w := jsonWriter{dataKey: dataKey, limit: limit}
	w.write(v.node, false)
	if len(w.out) > limit {
		v.Failf("%s is over %d KiB as JSON, which is the limit; split it", v.label, limit>>10)
	}
	return w.out
}

type jsonWriter struct {
	out     []byte
	dataKey string
	limit   int // bytes, past which nothing more is written
}

func (w *jsonWriter) write(n *node, isData bool) {
	switch {
	case len(w.out) > w.limit:
	case n.shape == empty:
		w.out = append(w.out, "null"...)
	case n.shape == scalar && isData:
		w.encode(n.scalarData())
	case n.shape == scalar && n.isLiteral():
		w.out = append(w.out, n.text...)
	case n.shape == scalar:
		w.encode(n.text)
	case n.shape == list:
		w.writeItems(n, "[]", isData)
	default:
		w.writeItems(n, "{}", isData)
	}
}

func (w *jsonWriter) writeItems(n *node, brackets string, isData bool) {
	w.out = append(w.out, brackets[0])
	for i := 0; i < len(n.items) && len(w.out) <= w.limit; i++ {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		if n.shape == mapping {
			w.encode(n.keys[i].text)
			w.out = append(w.out, ':')
		}
		w.write(n.items[i], isData || n.shape == mapping && n.keys[i].text == w.dataKey)
	}
	w.out = append(w.out, brackets[1])
}

func (w *jsonWriter) encode(scalar any) {
	encoded, _ := json.Marshal(scalar) // it is a text, a finite number or a boolean
	w.out = append(w.out, encoded...)
}

// isLiteral reports whether a scalar is a number, true or false, and is spelt as JSON spells it.
func (n *node) isLiteral() bool {
	if !n.unquoted {
		return false
	}
	_, err := strconv.ParseFloat(n.text, 64)
	return n.text == "true" || n.text == "false" || err == nil && json.Valid([]byte(n.text))
}
