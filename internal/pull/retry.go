package pull

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/knvet/knvet/internal/read/git"
)

const (
	maxTries  = 4
	firstWait = 250 * time.Millisecond
)

// retry calls try again, a little later each time, while it fails in a way that may pass.
func retry[T any](ctx context.Context, try func() (T, error)) (T, error) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = firstWait, 2
	return backoff.Retry(ctx, func() (T, error) {
		result, err := try()
		if err != nil && !isTransient(err) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(maxTries))
}

// gitOutage matches what git says of a server that is down or hangs up. Its exit status is the same for every failure.
var gitOutage = regexp.MustCompile(
	`returned error: (408|429|5\d\d)|HTTP (408|429|5\d\d)|early EOF|Empty reply|unexpected disconnect|` +
		`Connection (reset|refused|closed)|Failed to connect|transfer closed`)

func isTransient(err error) bool {
	if status, answered := errors.AsType[statusError](err); answered {
		return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	if failure, isGit := errors.AsType[*git.Error](err); isGit {
		return gitOutage.MatchString(failure.Log)
	}
	if lookup, isDNS := errors.AsType[*net.DNSError](err); isDNS {
		return !lookup.IsNotFound
	}
	_, isNetwork := errors.AsType[*net.OpError](err)
	timeout, mayTimeOut := errors.AsType[net.Error](err)
	return isNetwork || mayTimeOut && timeout.Timeout() || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
