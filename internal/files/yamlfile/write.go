package yamlfile

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// ResolvePath reads the value as a path, and resolves it against the folder of the file that holds it.
func (v Value) ResolvePath(want string) string {
	path := v.Text(want)
	if v.IsScalar() {
		v.node.isPath = true
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(v.path), path)
}

// plainText matches text that needs no quotes anywhere in YAML.
var plainText = regexp.MustCompile(`^(-?[\pL\pN_.])([\pL\pN_./%()+-]| [\pL\pN(])*$`)

// Quote returns a text as a YAML scalar, in quotes if it needs them.
func Quote(text string) string {
	if plainText.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// Block returns the value as YAML, to follow a key and its colon in a file in another folder. Each
// relative path that has been resolved is rewritten to lead to the same file from there.
func (v Value) Block(folder string) string { return v.block(folder, "\n  ") }

func (v Value) block(folder, margin string) string {
	const width = 100

	flow := v.flow(folder)
	if v.shape() < list || len(margin)+len(flow) < width && (!v.IsList() || v.node.depth < 2) {
		return " " + flow
	}

	var text strings.Builder
	for i, n := range v.node.items {
		item := v.child(n, "")
		if v.IsList() {
			text.WriteString(margin + "- " + strings.TrimSpace(item.block(folder, margin+"  ")))
		} else {
			text.WriteString(margin + Quote(v.node.keys[i].text) + ":" + item.block(folder, margin+"  "))
		}
	}
	return text.String()
}

func (v Value) flow(folder string) string {
	if !v.Given() {
		return "null"
	}
	if v.IsScalar() {
		return v.scalar(folder)
	}

	items := make([]string, len(v.node.items))
	for i, n := range v.node.items {
		items[i] = v.child(n, "").flow(folder)
		if !v.IsList() {
			items[i] = Quote(v.node.keys[i].text) + ": " + items[i]
		}
	}
	if v.IsList() {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func (v Value) scalar(folder string) string {
	switch text := v.node.text; {
	case v.node.isPath && !filepath.IsAbs(text):
		return Quote(Relative(v.ResolvePath(""), folder))
	case v.node.unquoted:
		return Quote(text)
	default:
		return strconv.Quote(text)
	}
}

// Relative returns the path by which a file in the given folder should refer to another file.
func Relative(path, folder string) string {
	actual := func(folder string) string {
		folder, _ = filepath.Abs(folder) // with no working folder, no file has been read
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			return resolved
		}
		return folder
	}

	path = filepath.Join(actual(filepath.Dir(path)), filepath.Base(path))
	relative, err := filepath.Rel(actual(folder), path)
	if err != nil || strings.HasSuffix(relative, path) { // they share no folder
		return path
	}
	if filepath.Ext(relative) == "" && filepath.Dir(relative) == "." {
		return "./" + relative
	}
	return relative
}
