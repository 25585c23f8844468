package yamlfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxDepth allows a task that is nested 30 deep.
	maxDepth = 64
	tooDeep  = "this is nested more than %d deep, which is the limit; flatten it"

	// maxValues limits the values in a file once its aliases are expanded.
	maxValues = 2_000_000
)

type position struct{ line, column int }

func positionOf(t *token.Token) position {
	if t == nil || t.Position == nil {
		return position{}
	}
	return position{t.Position.Line, t.Position.Column}
}

type shape uint8

const (
	empty shape = iota
	scalar
	list
	mapping
)

// node is a YAML value with its aliases and merges resolved.
type node struct {
	position
	shape    shape
	text     string
	unquoted bool    // the scalar was written without quotes
	isPath   bool    // the scalar has been read as the path of a file
	keys     []*node // a mapping's keys
	items    []*node // a list's items, or a mapping's values
	size     int     // the number of values in the node, itself included
	depth    int     // the levels of nesting beneath the node

	// parent is the list or mapping that holds a value or key of a JSON document. It is nil in YAML, where an
	// alias gives one node several parents.
	parent *node
}

func (v Value) parse(text string) Value {
	b := builder{top: v, anchors: map[string]*node{}}

	tokens := rejoinTimes(lexer.Tokenize(text))
	if !b.checkDepth(tokens) {
		return v
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		b.failSyntax(err, text)
		return v
	}

	for _, document := range file.Docs {
		if _, directive := document.Body.(*ast.DirectiveNode); directive || document.Body == nil {
			continue
		}
		root := b.build(document.Body)
		if v.Given() && root.shape != empty {
			b.fail(root.position, "a second YAML document starts here; remove the --- before it")
		} else if root.shape != empty {
			v.node, v.position = root, root.position
		}
	}
	if !v.Given() {
		v.Failf("the file is empty")
	}
	return v
}

// rejoinTimes mends the times of day in {window: [08:00, 09:00]}. Within braces the lexer takes the first
// colon of a list's item for that of a key, although YAML wants a space after such a colon.
func rejoinTimes(tokens token.Tokens) (mended token.Tokens) {
	isDigit := func(r rune) bool { return r >= '0' && r <= '9' }
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		if i+2 < len(tokens) && tokens[i+1].Type == token.MappingValueType {
			hours, minutes := t.Origin, tokens[i+2].Origin
			if strings.TrimRightFunc(hours, isDigit) != hours && strings.TrimLeftFunc(minutes, isDigit) != minutes {
				t = token.String(t.Value+":"+tokens[i+2].Value, hours+":"+minutes, t.Position)
				i += 2
			}
		}
		mended.Add(t)
	}
	return mended
}

// builder turns the parser's syntax tree into nodes.
type builder struct {
	top     Value
	anchors map[string]*node
}

func (b *builder) fail(at position, format string, args ...any) {
	b.top.position = at
	b.top.Failf(format, args...)
}

func (b *builder) failSyntax(err error, text string) {
	var syntax yaml.Error
	if !errors.As(err, &syntax) {
		b.fail(position{}, "not valid YAML: %v", err)
		return
	}

	at := positionOf(syntax.GetToken())
	remedy := "check the indentation, brackets and quotes here and just above"
	lines := strings.Split(text, "\n")
	switch {
	case strings.Contains(syntax.GetMessage(), "already defined"):
		remedy = "rename or remove one of them"
	case at.line > 0 && at.line <= len(lines) && strings.Contains(lines[at.line-1], "\t"):
		remedy = "indent with spaces, not tabs"
	}
	b.fail(at, "not valid YAML: %s; %s", syntax.GetMessage(), remedy)
}

// checkDepth refuses deep nesting before the parser spends time and stack on it. It reports whether
// the tokens may be parsed.
func (b *builder) checkDepth(tokens token.Tokens) bool {
	brackets := 0
	var indents []int
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			for len(indents) > 0 && indents[len(indents)-1] >= t.Position.Column {
				indents = indents[:len(indents)-1]
			}
			indents = append(indents, t.Position.Column)
		default:
		}

		if brackets+len(indents) > maxDepth {
			b.failDepth(positionOf(t))
			return false
		}
	}
	return true
}

func (b *builder) failDepth(at position) { b.fail(at, tooDeep, maxDepth) }

func (b *builder) build(from ast.Node) *node {
	n := &node{position: positionOf(from.GetToken()), size: 1}

	switch from := from.(type) {
	case *ast.AnchorNode:
		n = b.build(from.Value)
		b.anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if target, ok := b.anchors[name]; ok {
			return target
		}
		b.fail(n.position, "no anchor &%s comes before this alias", name)
	case *ast.TagNode:
		return b.build(from.Value)
	case *ast.MappingKeyNode:
		return b.build(from.Value)
	case *ast.LiteralNode:
		n.shape, n.text = scalar, strings.TrimSpace(from.Value.Value)
	case *ast.SequenceNode:
		n.shape = list
		for _, item := range from.Values {
			b.add(n, b.build(item))
		}
	case *ast.MappingNode:
		b.buildMapping(n, from)
	case *ast.NullNode, *ast.CommentGroupNode:
	default:
		n.shape, n.text = scalar, from.GetToken().Value
		n.unquoted = !slices.Contains([]token.Type{token.SingleQuoteType, token.DoubleQuoteType},
			from.GetToken().Type)
	}
	return n
}

func (b *builder) buildMapping(n *node, from *ast.MappingNode) {
	n.shape = mapping
	taken := map[string]bool{}
	var merged []*node

	for i, pair := range from.Values {
		key, value := b.build(pair.Key), b.build(pair.Value)
		key.text = norm.NFC.String(key.text)
		if i == 0 {
			n.position = key.position
		}

		switch {
		case pair.Key.IsMergeKey() && value.shape == list:
			merged = slices.Concat(merged, value.items)
		case pair.Key.IsMergeKey():
			merged = append(merged, value)
		case taken[key.text]:
			b.fail(key.position, "%q is given twice; rename or remove one of them", key.text)
		default:
			taken[key.text] = true
			n.keys = append(n.keys, key)
			b.add(n, value)
		}
	}

	for _, other := range merged {
		if other.shape != mapping {
			b.fail(other.position, "<< merges only keys with values")
		}
		for i, key := range other.keys {
			if !taken[key.text] {
				taken[key.text] = true
				n.keys = append(n.keys, key)
				b.add(n, other.items[i])
			}
		}
	}
}

func (b *builder) add(parent, child *node) {
	parent.items = append(parent.items, child)
	parent.size = min(parent.size+child.size, maxValues+1)
	parent.depth = max(parent.depth, child.depth+1)

	if parent.size > maxValues {
		b.fail(parent.position, "aliases make this more than %d values, which is the limit", maxValues)
	}
	if parent.depth > maxDepth {
		b.failDepth(parent.position)
	}
}
