# A Pioneer 3-DX. For a real one, change the port to /dev/ttyUSB0 or the like.
model: p3dx
driver: {name: pioneer, port: /tmp/milou-pioneer}
