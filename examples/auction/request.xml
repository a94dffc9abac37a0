<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">
  <soap:Body>
    <lot xmlns="urn:example:auction">
      <id>clock</id>
      <reserve>100</reserve>
      <duration>PT5S</duration>
    </lot>
  </soap:Body>
</soap:Envelope>
