package bench

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

func decoded(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// readText reads a text file of at most limit bytes, which must be a whole number of MiB.
func readText(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("%s: cannot open it: %w", path, yamlfile.Cause(err))
	}
	defer file.Close()

	text, err := io.ReadAll(io.LimitReader(decoded(file), int64(limit)+1))
	if err == nil && len(text) > limit {
		err = fmt.Errorf("it is larger than %d MiB, which is the limit", limit>>20)
	}
	if err != nil {
		return "", fmt.Errorf("%s: cannot read it: %w", path, yamlfile.Cause(err))
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}
