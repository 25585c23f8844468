package yamlfile

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Locate returns a path, resolved against the folder of the file that holds it.
func (v Value) Locate(want string) string {
	path := v.Text(want)
	if v.IsScalar() {
		v.node.path = true
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(v.path), path)
}

// plainText means the same to YAML with no quotes, wherever it stands.
var plainText = regexp.MustCompile(`^(-?[\pL\pN_.])([\pL\pN_./%()+-]| [\pL\pN(])*$`)

// Quote returns a text as a YAML scalar that is read as just that.
func Quote(text string) string {
	if plainText.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// Block writes a value again as YAML, to follow a key and its colon, for a file in another folder.
// Each path that has been located still leads to its file.
func (v Value) Block(folder string) string { return v.block(folder, "\n  ") }

func (v Value) block(folder, margin string) string {
	const width = 100

	flow := v.flow(folder)
	if v.shape() < list || len(margin)+len(flow) < width && (!v.IsList() || v.node.depth < 2) {
		return " " + flow
	}

	var text strings.Builder
	for i, n := range v.node.items {
		if item := v.child(n, ""); v.IsList() {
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
		if items[i] = v.child(n, "").flow(folder); !v.IsList() {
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
	case v.node.path && !filepath.IsAbs(text):
		return Quote(Relative(v.Locate(""), folder))
	case v.node.bare:
		return Quote(text)
	default:
		return strconv.Quote(text)
	}
}

// Relative returns the path of a file as it is written in a folder.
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
