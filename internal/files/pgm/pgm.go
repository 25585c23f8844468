// Package pgm registers a decoder for Netpbm greymaps, binary (P5) and plain
// (P2), with the image package.
package pgm

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"unicode"
)

func init() {
	image.RegisterFormat("pgm", "P5", decode, decodeConfig)
	image.RegisterFormat("pgm", "P2", decode, decodeConfig)
}

type header struct {
	plain                bool // the samples are in decimal (P2)
	width, height, white int  // white is the greatest sample
}

func decodeConfig(r io.Reader) (image.Config, error) {
	h, err := readHeader(bufio.NewReader(r))
	return image.Config{ColorModel: color.GrayModel, Width: h.width, Height: h.height}, err
}

func decode(r io.Reader) (image.Image, error) {
	in := bufio.NewReader(r)
	h, err := readHeader(in)
	if err != nil {
		return nil, err
	}

	picture := image.NewGray(image.Rect(0, 0, h.width, h.height))
	for i := range picture.Pix {
		grey, err := h.readSample(in)
		if err != nil {
			return nil, err
		}
		if grey > h.white {
			return nil, fmt.Errorf("a pixel is %d, above the stated maximum of %d", grey, h.white)
		}
		picture.Pix[i] = uint8((grey*math.MaxUint8 + h.white/2) / h.white)
	}
	return picture, nil
}

func readHeader(in *bufio.Reader) (header, error) {
	var magic [2]byte
	if _, err := io.ReadFull(in, magic[:]); err != nil {
		return header{}, err
	}

	h := header{plain: magic[1] == '2'}
	for _, field := range []*int{&h.width, &h.height, &h.white} {
		var err error
		if *field, err = readNumber(in); err != nil {
			return header{}, err
		}
	}
	if h.width == 0 || h.height == 0 || h.white == 0 || h.white > math.MaxUint16 {
		return header{}, errors.New("its header has a size or maximum out of range")
	}
	return h, nil
}

func (h header) readSample(in *bufio.Reader) (int, error) {
	if h.plain {
		return readNumber(in)
	}

	sample := 0
	for top := h.white; top > 0; top >>= 8 {
		b, err := in.ReadByte()
		if err != nil {
			return 0, io.ErrUnexpectedEOF
		}
		sample = sample<<8 | int(b)
	}
	return sample, nil
}

// readNumber skips blanks and comments, and reads a decimal number with the
// one blank that ends it.
func readNumber(in *bufio.Reader) (int, error) {
	number, digits := 0, 0
	for {
		b, err := in.ReadByte()
		if b == '#' {
			_, err = in.ReadString('\n')
			b = '\n'
		}

		switch {
		case digits > 0 && (errors.Is(err, io.EOF) || unicode.IsSpace(rune(b))):
			return number, nil
		case err != nil:
			return 0, io.ErrUnexpectedEOF
		case b >= '0' && b <= '9' && digits < 9:
			number, digits = 10*number+int(b-'0'), digits+1
		case !unicode.IsSpace(rune(b)):
			return 0, fmt.Errorf("it has %q where a number of up to 9 digits belongs", b)
		}
	}
}
