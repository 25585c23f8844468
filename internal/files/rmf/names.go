package rmf

import (
	"fmt"
	"unicode/utf8"
)

// maxName is the longest name that a site takes, in characters.
const maxName = 100

// register gives out the names of one kind of thing, each once.
type register struct {
	inFile map[string]bool // the file's own names, which are never given to another thing
	given  map[string]bool
	clash  map[string]int // how often each name has had to be numbered
}

func newRegister() *register {
	return &register{inFile: map[string]bool{}, given: map[string]bool{}, clash: map[string]int{}}
}

// keep returns a thing's own name, or if another thing has been given that, one that is made from it.
func (r *register) keep(name, level string) string {
	if r.given[name] {
		return r.coin(name, level)
	}
	r.given[name] = true
	return name
}

// coin makes a name that nothing else has, as in "store_L2" or "store_L2_2".
func (r *register) coin(word, level string) string {
	const roomForNumber = 7

	stem := word + "_" + level
	if utf8.RuneCountInString(stem) > maxName-roomForNumber {
		stem = string([]rune(stem)[:maxName-roomForNumber])
	}
	name := stem
	for r.given[name] || r.inFile[name] {
		r.clash[stem]++
		name = fmt.Sprintf("%s_%d", stem, r.clash[stem]+1)
	}
	r.given[name] = true
	return name
}
