package variable

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/kyverno/go-jmespath"
)

// onTimes defines a function whose arguments are all times in RFC 3339.
func onTimes(name string, count int, f func([]time.Time) any) jmespath.FunctionEntry {
	handler := func(args []any) (any, error) {
		times := make([]time.Time, count)
		for i, arg := range args {
			var err error
			if times[i], err = time.Parse(time.RFC3339, arg.(string)); err != nil {
				return nil, err
			}
		}
		return f(times), nil
	}
	return function(name, handler, slices.Repeat([]jmespath.JpType{jmespath.JpString}, count)...)
}

func timeUTC(t []time.Time) any     { return t[0].UTC().Format(time.RFC3339) }
func timeDiff(t []time.Time) any    { return t[1].Sub(t[0]).String() }
func timeBefore(t []time.Time) any  { return t[0].Before(t[1]) }
func timeAfter(t []time.Time) any   { return t[0].After(t[1]) }
func timeBetween(t []time.Time) any { return t[0].After(t[1]) && t[0].Before(t[2]) }

func timeToCron(times []time.Time) any {
	t := times[0]
	return fmt.Sprintf("%d %d %d %d %d", t.Minute(), t.Hour(), t.Day(), t.Month(), t.Weekday())
}

var (
	timeAdd      = withDuration(time.Time.Add)
	timeTruncate = withDuration(time.Time.Truncate)
)

func withDuration(change func(time.Time, time.Duration) time.Time) func(string, string) (any, error) {
	return func(timeText, durationText string) (any, error) {
		t, timeErr := time.Parse(time.RFC3339, timeText)
		duration, durationErr := time.ParseDuration(durationText)
		return change(t, duration).Format(time.RFC3339), errors.Join(timeErr, durationErr)
	}
}

func timeSince(layout, from, to string) (any, error) {
	start, startErr := time.Parse(cmp.Or(layout, time.RFC3339), from)
	end, endErr := time.Parse(cmp.Or(layout, time.RFC3339), to)
	return end.Sub(start).String(), errors.Join(startErr, endErr)
}

// timeParse reads Unix seconds if the layout is a number.
func timeParse(layout, text string) (any, error) {
	if _, err := strconv.ParseInt(layout, 10, 64); err == nil {
		unix, err := strconv.ParseInt(text, 10, 64)
		return time.Unix(unix, 0).UTC().Format(time.RFC3339), err
	}
	t, err := time.Parse(layout, text)
	return t.Format(time.RFC3339), err
}
