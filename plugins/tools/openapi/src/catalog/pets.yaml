openapi: 3.0.3
info: {title: Pets, version: "1"}
servers:
  - url: https://example.com/v1
security:
  - key: []
paths:
  /pets:
    get:
      operationId: listPets
      summary: Lists the pets of the café.
      tags: [Pets]
      parameters:
        - {name: X-Api-Key, in: header, required: true}
        - {name: session, in: cookie}
    post:
      operationId: listPets
      tags: [Pets]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pet"}
  /pets/{id}:
    parameters:
      - {name: id, in: path, schema: {type: string}}
      - {$ref: "#/components/parameters/Reason"}
    delete:
      operationId: pets/remove
      tags: [admin]
      parameters:
        - {name: id, in: path, description: Its number., schema: {type: integer}}
  /pets/{id}/photo:
    put:
      tags: [Pets]
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                photo: {type: string, format: binary}
components:
  parameters:
    Reason: {name: reason, in: query, schema: {type: string, nullable: true}}
  schemas:
    Pet:
      type: object
      properties:
        mother: {$ref: "#/components/schemas/Pet"}
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Api-Key}
