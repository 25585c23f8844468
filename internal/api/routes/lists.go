package routes

import (
	"slices"
	"strconv"
	"strings"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// Paging chooses a page of a list.
type Paging struct {
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

// NumberedPaging is like Paging, for a list whose cursors are numbers.
type NumberedPaging struct {
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" pattern:"^[0-9]{0,19}$" doc:"The next of the page before."`
}

// number returns the cursor, or 0 for none.
func (p NumberedPaging) number() uint64 {
	n, _ := strconv.ParseUint(p.Cursor, 10, 64) // it has matched its pattern
	return n
}

// pageOf returns a page of the items that keep accepts, in the order of their keys.
func pageOf[Item any](
	a *api, p Paging, list func() []Item, key func(Item) string, keep func(Item) bool,
) (*reply[v1.Page[Item]], error) {
	page := v1.Page[Item]{Items: []Item{}, LastEvent: a.log.Last()}
	for _, item := range list() {
		if key(item) > p.Cursor && keep(item) {
			page.Items = append(page.Items, item)
		}
	}
	slices.SortFunc(page.Items, func(x, y Item) int { return strings.Compare(key(x), key(y)) })
	if len(page.Items) > p.Limit {
		page.Items, page.Next = page.Items[:p.Limit], key(page.Items[p.Limit-1])
	}
	return replyWith(page, nil)
}

// is reports whether a value passes a filter, which it does if that is empty.
func is(filter, value string) bool { return filter == "" || filter == value }

// has reports whether any of some texts contains a search, in upper or lower case.
func has(search string, texts ...string) bool {
	search = strings.ToLower(search)
	return slices.ContainsFunc(texts,
		func(t string) bool { return strings.Contains(strings.ToLower(t), search) })
}
