model: nomad200
driver: {name: toy, wall: 3}
