package load

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/image/bmp"

	_ "github.com/milou-robot/milou/internal/files/pgm" // map_saver's default
	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// maxPixels is 400 m by 400 m at 5 cm.
const maxPixels = 64_000_000

// image reads the image that a value names, and returns it with the name of its format.
func (r *reader) image(name yamlfile.Value) (_ image.Image, format string) {
	path := name.ResolvePath("the path of an image")
	if name.Failed() {
		return nil, ""
	}

	file, err := os.Open(path)
	if err != nil {
		name.Failf("cannot open the image %s: %v; %s", path, yamlfile.Cause(err), imageRemedy(name))
		return nil, ""
	}
	defer file.Close()
	r.sources = append(r.sources, path)

	picture, format, err := decodeImage(file)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		name.Failf("the image %s is truncated or damaged; copy or save it again", path)
	case errors.Is(err, image.ErrFormat):
		name.Failf("the image %s is empty, or not a PGM, PNG, BMP or JPEG; save it as one", path)
	case errors.Is(err, bmp.ErrUnsupported):
		name.Failf("the image %s is a kind of BMP that Milou does not read, such as a compressed one; %s",
			path, conversionRemedy(path))
	case errors.As(err, new(jpeg.UnsupportedError)), errors.As(err, new(png.UnsupportedError)):
		name.Failf("the image %s cannot be used: %v; %s", path, err, conversionRemedy(path))
	case errors.As(err, new(jpeg.FormatError)), errors.As(err, new(png.FormatError)):
		name.Failf("the image %s is damaged: %v; copy or save it again", path, err)
	case err != nil:
		name.Failf("the image %s cannot be used: %v", path, err)
	default:
		return picture, format
	}
	return nil, ""
}

// conversionRemedy says how to convert an image to a format that is always read.
func conversionRemedy(path string) string {
	base := filepath.Base(path)
	return fmt.Sprintf(`save it as a PGM or PNG, as with ImageMagick's "convert %s %s.pgm", and name that here`,
		base, strings.TrimSuffix(base, filepath.Ext(base)))
}

func decodeImage(file io.ReadSeeker) (_ image.Image, format string, _ error) {
	size, _, err := image.DecodeConfig(file)
	if err != nil {
		return nil, "", err
	}
	if float64(size.Width)*float64(size.Height) > maxPixels {
		return nil, "", fmt.Errorf("it is %d x %d, too large for the limit of %d million pixels; crop it",
			size.Width, size.Height, maxPixels/1_000_000)
	}

	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, "", err
	}

	// Each decoder has its own error for a truncated file, so look for the end of the input instead.
	in := bufio.NewReader(file)
	picture, format, err := image.Decode(in)
	if _, end := in.Peek(1); err != nil && end != nil {
		return nil, "", io.ErrUnexpectedEOF
	}
	return picture, format, err
}

// imageRemedy suggests what to do about a missing image. Often the map was copied from another computer.
func imageRemedy(name yamlfile.Value) string {
	written := strings.ReplaceAll(name.Text(""), `\`, "/")
	base := filepath.Base(written)

	remedy := "put the image beside this file"
	if _, err := os.Stat(filepath.Join(filepath.Dir(name.Path()), base)); err == nil {
		remedy = fmt.Sprintf("%s is beside this file, so write \"image: %s\"", base, base)
	}
	if filepath.IsAbs(written) || strings.Contains(written, ":/") {
		return "the path is absolute, perhaps from another computer; " + remedy
	}
	return remedy
}
