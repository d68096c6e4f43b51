package rig

import (
	"fmt"
	"slices"
	"strings"
)

// AwaitFinishes waits until exactly so many Finished banners have been shown. One that rewords another is none.
func (d *Desktop) AwaitFinishes(count int) {
	d.w.T.Helper()
	d.w.Eventually(fmt.Sprint(count, " Finished banners in all"), func() bool {
		return count == len(slices.DeleteFunc(d.Sent(), func(n Notification) bool {
			return n.Replaces != 0 || !strings.Contains(n.Summary+n.Body, "Finished")
		}))
	})
}
