openapi: 3.0.3
info: {title: Shop, version: 1}
servers:
  - url: /{version}
    variables: {version: {default: v1}}
security: [{bearer: []}]
paths:
  /items/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      summary: "Costs ${HOME}: \"quoted\" \\ # é\t\x01"
      description: |
        Two
        lines
      parameters:
        - {name: id, in: query, schema: {type: string, pattern: "^(?!x)"}}
        - {name: tags, in: query, explode: false, schema: {type: array, items: {type: string, enum: [1, b]}}}
        - {name: filter, in: query, style: deepObject, schema: {type: object}}
        - {name: X-Trace, in: header}
      responses:
        200:
          content: {application/json: {example: {at: 2020-01-01, price: 1.10}}}
    put:
      operationId: save item!
      requestBody: {$ref: "#/components/requestBodies/Item"}
    patch:
      operationId: save item?
      requestBody:
        content:
          application/merge-patch+json:
            schema: {properties: {id: {type: string}}}
    delete:
      parameters: [{name: If-Match, in: header, required: true}]
  /pets:
    post:
      operationId: addPet
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}
  /pay/${HOME}:
    post:
      operationId: pay
      security: [{HOME: []}]
      requestBody:
        content:
          application/x-www-form-urlencoded:
            example: {amount: 5}
            schema:
              properties:
                amount: {$ref: "shared/money.json#/Money"}
                note: {type: [string, "null"]}
  /upload:
    post: {requestBody: {content: {multipart/form-data: {}}}}
  /outside:
    get: {parameters: [{$ref: "../import.go#/a"}]}
    put: {parameters: [{$ref: "http://127.0.0.1:1/a.yaml#/a"}]}
    post: {parameters: [{$ref: "#/components/parameters/Loop"}]}
components:
  securitySchemes:
    bearer: {type: http, scheme: Bearer}
    HOME: {type: apiKey, in: query, name: "${HOME}"}
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: integer, maximum: 9223372036854775807}}
    Loop: {$ref: "#/components/parameters/Loop"}
  requestBodies:
    Item:
      content:
        application/json:
          example: {name: 7}
          schema: {$ref: "#/components/schemas/Item"}
  schemas:
    Named:
      type: object
      additionalProperties: false
      required: [id, name]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string, required: true}
    Item:
      allOf:
        - $ref: "#/components/schemas/Named"
        - properties:
            size: {type: string, enum: [S, L], nullable: true}
            parent: {nullable: true, allOf: [{$ref: "#/components/schemas/Item"}]}
    Pet:
      required: [kind]
      discriminator: {propertyName: kind}
      oneOf: [{$ref: "#/components/schemas/Cat"}, {$ref: "#/components/schemas/Dog"}]
    Cat: {allOf: [{$ref: "#/components/schemas/Pet"}, {properties: {lives: {type: integer}}}]}
    Dog: {allOf: [{$ref: "#/components/schemas/Pet"}, {properties: {tricks: {type: integer}}}]}
