package peer

import (
	"cmp"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"tenon"
	"tenon/internal/frame"
)

// Config says who connects. It takes Token or Key. With neither, the Authorization header of the
// request that opened the channel counts.
type Config struct {
	// Workspace is the name in the channel's URL.
	Workspace string
	// Token is a person's or an application's. The connection ends when the token does.
	Token string

	// Key is a device's: an [ed25519.PrivateKey], or hardware that holds one.
	Key crypto.Signer
	// Binding says what the channel is, for a device. Empty means [WebSocket].
	Binding Binding
	// Registration is a token by which a key that is not known joins.
	Registration string
	// OnPairing lets such a key wait with a code instead. It has to show the code.
	OnPairing func(code string, expiresIn time.Duration)
	// Name is what a device that joins would like to be called.
	Name string

	// Lossy is the channel tenon-lossy, for notes and sound. It may be nil.
	Lossy Channel
	// Frame is the largest message to take, from 512 bytes. Zero means 16,384, the most.
	Frame int
	// Window is how much of one body may wait unread, from 512 bytes to 16 MiB. Zero means 65,536.
	Window int
	// Patience is the silence after which the host counts the peer as gone. Zero means a minute.
	Patience time.Duration
}

// A Binding ties a device's signature to its connection.
type Binding string

// WebSocket is the binding of any WebSocket.
const WebSocket Binding = "websocket"

// WebRTC gives the binding of a connection from the bodies of its request and its reply.
func WebRTC(offer, answer []byte) Binding {
	return Binding(fmt.Sprintf("webrtc %x %x", sha256.Sum256(offer), sha256.Sum256(answer)))
}

// DeviceID gives the id that the host knows a key by.
func DeviceID(key ed25519.PublicKey) string {
	digest := sha256.Sum256(key)
	return hex.EncodeToString(digest[:10])
}

// Welcome is whom the host takes the peer for.
type Welcome struct {
	Who  string `json:"who"`
	Name string `json:"name"`
	// Agent is a device's, if it has one.
	Agent string `json:"agent"`
}

type hello struct {
	Token        string `json:"token,omitempty"`
	Key          string `json:"key,omitempty"`
	Signature    string `json:"signature,omitempty"`
	Registration string `json:"registration,omitempty"`
	Pair         bool   `json:"pair,omitempty"`
	Name         string `json:"name,omitempty"`
	Frame        int    `json:"frame"`
	Window       int    `json:"window"`
	Patience     int64  `json:"patience,omitempty"`
}

func (c *Config) complete() error {
	c.Frame, c.Window = cmp.Or(c.Frame, frame.Largest), cmp.Or(c.Window, hostWindow)
	switch {
	case c.Workspace == "":
		return errors.New("peer: Workspace is empty")
	case c.Token != "" && c.Key != nil:
		return errors.New("peer: give Token or Key, and not both")
	case c.Frame < 512 || c.Frame > frame.Largest:
		return fmt.Errorf("peer: Frame is %d, and not from 512 to %d", c.Frame, frame.Largest)
	case c.Window < 512 || c.Window > 16<<20:
		return fmt.Errorf("peer: Window is %d, and not from 512 to 16 MiB", c.Window)
	}
	return nil
}

func (c Config) hello(nonce string) (hello, error) {
	h := hello{Token: c.Token, Frame: c.Frame, Window: c.Window, Patience: int64(c.Patience / time.Second)}
	if c.Key == nil {
		return h, nil
	}
	public, ok := c.Key.Public().(ed25519.PublicKey)
	if !ok {
		return h, errors.New("peer: a device's key has to be Ed25519")
	}
	text := fmt.Sprintf("tenon-device-1\n%s\n%s\n%s", c.Workspace, nonce, cmp.Or(c.Binding, WebSocket))
	signature, err := c.Key.Sign(rand.Reader, []byte(text), crypto.Hash(0))
	if err != nil {
		return h, fmt.Errorf("peer: cannot sign: %w", err)
	}
	h.Key, h.Signature = hex.EncodeToString(public), hex.EncodeToString(signature)
	h.Registration, h.Pair, h.Name = c.Registration, c.OnPairing != nil && c.Registration == "", c.Name
	return h, nil
}

// greet has the channel to itself, up to the welcome.
func greet(channel Channel, config Config) (Welcome, error) {
	for {
		event, err := receive(channel)
		if err != nil {
			return Welcome{}, err
		}
		if event.Kind != frame.Event {
			continue
		}
		var said struct {
			Welcome
			Nonce     string `json:"nonce"`
			Code      string `json:"code"`
			ExpiresIn int64  `json:"expires_in"`
		}
		switch event.Line {
		case "goodbye":
			return Welcome{}, goodbye(event.Body)
		case "challenge", "pairing", "welcome":
			if err := json.Unmarshal(event.Body, &said); err != nil {
				return Welcome{}, violation("%s: %v", event.Line, err)
			}
		}
		switch {
		case event.Line == "welcome":
			return said.Welcome, nil
		case event.Line == "pairing" && config.OnPairing != nil:
			config.OnPairing(said.Code, time.Duration(said.ExpiresIn)*time.Second)
		case event.Line == "challenge":
			if err := answer(channel, config, said.Nonce); err != nil {
				return Welcome{}, err
			}
		}
	}
}

func answer(channel Channel, config Config, nonce string) error {
	hello, err := config.hello(nonce)
	if err != nil {
		return err
	}
	message, err := encodeWhole(frame.Event, "hello", hello)
	if err != nil {
		return err
	}
	if err := channel.Send(message); err != nil {
		return &tenon.ConnectionError{Err: err}
	}
	return nil
}

func goodbye(body []byte) error {
	var said struct{ Error *tenon.Error }
	if json.Unmarshal(body, &said) != nil || said.Error == nil {
		return violation("a goodbye has no error")
	}
	return said.Error
}

// ShouldReconnect reports whether a new connection could fare better than one that ended with
// this error, from [Connect] or [Conn.Err]. Pause for a random time first.
func ShouldReconnect(err error) bool {
	var said *tenon.Error
	if errors.As(err, &said) {
		return said.Code == tenon.ErrUnavailable || said.Code == tenon.ErrTooManyCalls || said.Code == tenon.ErrConflict
	}
	var broken *tenon.ConnectionError
	return errors.As(err, &broken)
}
