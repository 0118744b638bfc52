package record

import (
	"context"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
)

// backoff tries a read four times, over some three seconds.
var backoff = wait.Backoff{Steps: 4, Duration: 250 * time.Millisecond, Factor: 3, Jitter: 0.1}

// withRetries repeats a read that fails as a busy or restarting server does. client-go
// itself repeats one only if the server asks for that, or the connection breaks.
func withRetries(ctx context.Context, read func() error) (last error) {
	_ = wait.ExponentialBackoffWithContext(ctx, backoff, func(context.Context) (bool, error) {
		last = read()
		return !isTransient(last), nil
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return last
}

func isTransient(err error) bool {
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
		// Gone is the answer to a page of a list that has expired.
		code := refusal.Status().Code
		return code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusGone
	}
	return utilnet.IsConnectionReset(err) || utilnet.IsHTTP2ConnectionLost(err) || utilnet.IsProbableEOF(err)
}
