package journal

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// bbolt trusts every page but its two meta pages, and so does its own Check. A bad
// number can send it outside the file, or round in a circle until memory runs
// out, and no recover catches those. So the pages are first followed here, with
// bounds. Their layout is that of bbolt's package internal/common.
const (
	headerSize  = 16 // of a page: id, kind, count of elements, count of further pages
	elementSize = 16
	bucketSize  = 16 // root page, sequence; then the page itself if the root is 0

	branchPage, leafPage, freelistPage = 0x01, 0x02, 0x10
	bucketElement                      = 0x01

	// Where a meta page has the root bucket's page, the free list's, and the count of pages.
	rootAt, freelistAt, pageCountAt = 32, 48, 56

	longFreelist = 0xFFFF // as a count, says that the true one comes first in the list
	noFreelist   = 1<<64 - 1
)

var native = binary.NativeEndian

// survey accounts for each page of a file. Its methods panic at what is wrong.
type survey struct {
	file     []byte
	pageSize uint64
	claimed  []bool
}

// checkPages says whether bbolt can safely read and write a file, as of a transaction.
func checkPages(file []byte, pageSize, transaction int) (err error) {
	defer func() {
		switch harm := recover().(type) {
		case nil:
		case damageError:
			err = harm
		default:
			err = damageError("a page points out of bounds")
		}
	}()

	meta := file[transaction%2*pageSize:]
	count := native.Uint64(meta[pageCountAt:])
	if count > uint64(len(file)/pageSize) {
		return damageError("it has been cut short")
	}

	s := survey{file, uint64(pageSize), make([]bool, count)}
	s.claim(0)
	s.claim(1)
	s.tree(s.page(native.Uint64(meta[rootAt:])))

	if list := native.Uint64(meta[freelistAt:]); list != noFreelist {
		s.freelist(s.page(list))
		lost := slices.Index(s.claimed, false)
		require(lost < 0, "page %d is lost", lost)
	}
	return nil
}

func require(truth bool, format string, args ...any) {
	if !truth {
		panic(damageError(fmt.Sprintf(format, args...)))
	}
}

func (s survey) claim(id uint64) {
	require(!s.claimed[id], "page %d is used twice", id)
	s.claimed[id] = true
}

// page claims a page and those that it runs on into, and returns them.
func (s survey) page(id uint64) []byte {
	s.claim(id)
	page := s.file[id*s.pageSize:]
	require(native.Uint64(page) == id, "page %d has been overwritten", id)

	further := uint64(native.Uint32(page[12:]))
	for i := range further {
		s.claim(id + 1 + i)
	}
	return slices.Clip(page[:(1+further)*s.pageSize])
}

func header(page []byte) (kind uint16, count int) {
	return native.Uint16(page[8:]), int(native.Uint16(page[10:]))
}

// tree follows a page and all below it, and returns their first and last keys.
func (s survey) tree(page []byte) (first, last []byte) {
	kind, count := header(page)
	require(kind == leafPage || kind == branchPage && count > 0, "a page is of the wrong kind")

	follow := s.leaf
	if kind == branchPage {
		follow = s.branch
	}
	for i := range count {
		from, to := follow(page[headerSize+i*elementSize:])
		require(bytes.Compare(last, from) < 0, "its keys are out of order")
		if last = to; i == 0 {
			first = from
		}
	}
	return first, last
}

// branch follows an element that is: the key's offset, its size, and a page.
func (s survey) branch(element []byte) (first, last []byte) {
	key := element[native.Uint32(element):][:native.Uint32(element[4:])]
	first, last = s.tree(s.page(native.Uint64(element[8:])))
	require(bytes.Equal(key, first), "its index does not match its keys")
	return first, last
}

// leaf follows an element that is: flags, the key's offset, its size, and the value's.
func (s survey) leaf(element []byte) (first, last []byte) {
	data, keySize := element[native.Uint32(element[4:]):], native.Uint32(element[8:])
	key, value := data[:keySize], slices.Clip(data[keySize:][:native.Uint32(element[12:])])
	if native.Uint32(element)&bucketElement == 0 {
		return key, key
	}

	if root, inline := native.Uint64(value), value[bucketSize:]; root != 0 {
		s.tree(s.page(root))
	} else {
		kind, _ := header(inline)
		require(native.Uint64(inline) == 0 && kind == leafPage, "a bucket has been overwritten")
		s.tree(inline)
	}
	return key, key
}

func (s survey) freelist(page []byte) {
	kind, short := header(page)
	require(kind == freelistPage, "its list of free pages has been overwritten")

	ids, count := page[headerSize:], uint64(short)
	if short == longFreelist {
		ids, count = ids[8:], native.Uint64(ids)
	}
	for i := range count {
		s.claim(native.Uint64(ids[8*i:]))
	}
}
