/** A picture in a form that the model takes. */
export interface Image {
  /** Where the text that goes with it refers to it. */
  url: string
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'
  base64: string
}
