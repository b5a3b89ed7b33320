# One host. Build the image first, as the Dockerfile says.
name: tenon

services:
  tenon:
    image: ${TENON_IMAGE:-tenon}
    restart: unless-stopped
    environment:
      TENON_PUBLIC_URL: ${TENON_PUBLIC_URL:-http://127.0.0.1:7878}
      TENON_DRAIN: 30s
    # Docker kills it after this, so it is longer than the drain.
    stop_grace_period: 45s
    # Only this machine, since it speaks plain HTTP. UDP is for WebRTC.
    ports:
      - 127.0.0.1:7878:7878/tcp
      - 127.0.0.1:7878:7878/udp
    volumes:
      - data:/var/lib/tenon
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
