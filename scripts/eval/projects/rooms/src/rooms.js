import { Refusal } from './errors.js'

const ROOMS = [
  { id: 'attic', seats: 4, kit: ['screen'] },
  { id: 'garden', seats: 8, kit: ['whiteboard'] },
  { id: 'hall', seats: 24, kit: ['projector', 'screen', 'whiteboard'] },
]

export function findRoom(id) {
  const room = ROOMS.find((candidate) => candidate.id === id)
  if (!room) throw new Refusal(404, `there is no room ${id}`)
  return room
}

export function listRooms({ seats = 0, has }) {
  const wanted = has ? has.split(',') : []
  return ROOMS.filter((room) => room.seats >= seats && wanted.every((item) => room.kit.includes(item)))
}
