package journal

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// bbolt trusts every page but its two meta pages, and so does its own Check. A bad
// number can send it outside the file, or round in a circle until memory runs
// out, and recover catches neither. So checkPages first walks the pages, with bounds
// checks. bbolt's package internal/common defines their layout.
const (
	headerSize  = 16 // bytes of a page's header: id, kind, count of elements, count of overflow pages
	elementSize = 16
	bucketSize  = 16 // bytes of a bucket's header: root page, sequence; an inline page follows if the root is 0

	branchPage, leafPage, freelistPage = 0x01, 0x02, 0x10
	bucketElement                      = 0x01

	// The offsets in a meta page of the root bucket's page id, the free list's page id, and the page count.
	rootAt, freelistAt, pageCountAt = 32, 48, 56

	longFreelist = 0xFFFF // a count that means that the true count is the list's first item
	noFreelist   = 1<<64 - 1
)

var native = binary.NativeEndian

// pageWalker visits each page of a file once. Its methods panic when they find damage.
type pageWalker struct {
	file     []byte
	pageSize uint64
	claimed  []bool
}

// checkPages returns an error unless bbolt can safely read and write a file, as of a transaction.
func checkPages(file []byte, pageSize, transaction int) (err error) {
	defer func() {
		switch damage := recover().(type) {
		case nil:
		case damageError:
			err = damage
		default:
			err = damageError("a page points out of bounds")
		}
	}()

	meta := file[transaction%2*pageSize:]
	count := native.Uint64(meta[pageCountAt:])
	if count > uint64(len(file)/pageSize) {
		return damageError("it has been cut short")
	}

	w := pageWalker{file, uint64(pageSize), make([]bool, count)}
	w.claim(0)
	w.claim(1)
	w.tree(w.page(native.Uint64(meta[rootAt:])))

	if list := native.Uint64(meta[freelistAt:]); list != noFreelist {
		w.freelist(w.page(list))
		lost := slices.Index(w.claimed, false)
		require(lost < 0, "page %d is lost", lost)
	}
	return nil
}

func require(holds bool, format string, args ...any) {
	if !holds {
		panic(damageError(fmt.Sprintf(format, args...)))
	}
}

func (w pageWalker) claim(id uint64) {
	require(!w.claimed[id], "page %d is used twice", id)
	w.claimed[id] = true
}

// page claims a page and its overflow pages, and returns their bytes.
func (w pageWalker) page(id uint64) []byte {
	w.claim(id)
	page := w.file[id*w.pageSize:]
	require(native.Uint64(page) == id, "page %d has been overwritten", id)

	overflow := uint64(native.Uint32(page[12:]))
	for i := range overflow {
		w.claim(id + 1 + i)
	}
	return slices.Clip(page[:(1+overflow)*w.pageSize])
}

func header(page []byte) (kind uint16, count int) {
	return native.Uint16(page[8:]), int(native.Uint16(page[10:]))
}

// tree checks a page of the B+tree and all below it, and returns their first and last keys.
func (w pageWalker) tree(page []byte) (first, last []byte) {
	kind, count := header(page)
	require(kind == leafPage || kind == branchPage && count > 0, "a page is of the wrong kind")

	follow := w.leaf
	if kind == branchPage {
		follow = w.branch
	}
	for i := range count {
		from, to := follow(page[headerSize+i*elementSize:])
		require(bytes.Compare(last, from) < 0, "its keys are out of order")
		last = to
		if i == 0 {
			first = from
		}
	}
	return first, last
}

// branch checks an element of a branch page, which holds the key's offset, the key's size and a page id.
func (w pageWalker) branch(element []byte) (first, last []byte) {
	key := element[native.Uint32(element):][:native.Uint32(element[4:])]
	first, last = w.tree(w.page(native.Uint64(element[8:])))
	require(bytes.Equal(key, first), "its index does not match its keys")
	return first, last
}

// leaf checks an element of a leaf page, which holds flags, the key's offset, the key's size and the
// value's size.
func (w pageWalker) leaf(element []byte) (first, last []byte) {
	data, keySize := element[native.Uint32(element[4:]):], native.Uint32(element[8:])
	key, value := data[:keySize], slices.Clip(data[keySize:][:native.Uint32(element[12:])])
	if native.Uint32(element)&bucketElement == 0 {
		return key, key
	}

	if root, inline := native.Uint64(value), value[bucketSize:]; root != 0 {
		w.tree(w.page(root))
	} else {
		kind, _ := header(inline)
		require(native.Uint64(inline) == 0 && kind == leafPage, "a bucket has been overwritten")
		w.tree(inline)
	}
	return key, key
}

func (w pageWalker) freelist(page []byte) {
	kind, short := header(page)
	require(kind == freelistPage, "its list of free pages has been overwritten")

	ids, count := page[headerSize:], uint64(short)
	if short == longFreelist {
		ids, count = ids[8:], native.Uint64(ids)
	}
	for i := range count {
		w.claim(native.Uint64(ids[8*i:]))
	}
}
