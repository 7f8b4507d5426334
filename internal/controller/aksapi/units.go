package aksapi

import (
	"fmt"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/vmsize"
)

// wholeMiB turns a quantity such as 2Gi into Azure's number, or nil if it is empty.
func wholeMiB(field, text string) (*int32, error) {
	if text == "" {
		return nil, nil
	}
	quantity, err := resource.ParseQuantity(text)
	count, fits := roundUp(quantity.AsApproximateFloat64() / float64(vmsize.MiB))
	if err != nil || !fits {
		return nil, fmt.Errorf("%s %q is not supported: Azure needs a number of MiB", field, text)
	}
	return &count, nil
}

// wholeSeconds turns a duration such as 1h into Azure's number, or nil if it is empty.
func wholeSeconds(field, text string) (*int32, error) {
	if text == "" {
		return nil, nil
	}
	duration, err := time.ParseDuration(text)
	count, fits := roundUp(duration.Seconds())
	if err != nil || !fits {
		return nil, fmt.Errorf("%s %q is not supported: Azure needs a number of seconds", field, text)
	}
	return &count, nil
}

func roundUp(amount float64) (count int32, fits bool) {
	if amount < 0 || amount > math.MaxInt32 {
		return 0, false
	}
	return int32(math.Ceil(amount)), true
}
